"""python scripts/chart.py: draws docs/images/performance.png from the first table of docs/performance.md."""

from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).resolve().parent.parent / "docs"


def cases_with_npp() -> dict[str, tuple[float, float, float]]:
    """Microseconds for gpuimg, the floor and NPP."""
    text = (DOCS / "performance.md").read_text()
    table = text[text.index("| Case |") :].split("\n\n")[0]
    rows = [[cell.strip(" `") for cell in line.split("|")[1:]] for line in table.splitlines()[2:]]
    return {row[0]: (float(row[2]), float(row[3]), float(row[4])) for row in rows if row[4] != "–"}


def main() -> None:
    cases = {name: times for name, times in cases_with_npp().items() if not name.startswith("boxes")}
    figure, axes = plt.subplots(figsize=(8, 0.36 * len(cases) + 1), layout="constrained")
    for who, column, offset, colour in [("gpuimg", 0, -0.2, "#2a78b5"), ("NPP", 2, 0.2, "#b8b8b8")]:
        multiples = [times[column] / times[1] for times in cases.values()]
        bars = axes.barh([place + offset for place in range(len(cases))], multiples, 0.4, label=who, color=colour)
        axes.bar_label(bars, [f"{times[column]:.1f} µs" for times in cases.values()], padding=3, fontsize=7)
    axes.axvline(1, color="black", linewidth=0.8, label="The floor")
    axes.set_yticks(range(len(cases)), list(cases))
    axes.set(ylim=(len(cases) - 0.4, -0.6), xlabel="Time on an H100, as a multiple of the memory floor")
    axes.margins(x=0.1)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper right")
    figure.savefig(DOCS / "images" / "performance.png", dpi=110)


if __name__ == "__main__":
    main()
