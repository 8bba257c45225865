"""python scripts/chart.py: draws docs/images/performance.png from the first table of docs/performance.md."""

from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).resolve().parent.parent / "docs"


def groups_with_cvcuda() -> dict[str, tuple[float, float]]:
    """The multiples of the floor that gpuimg and CV-CUDA take."""
    text = (DOCS / "performance.md").read_text()
    table = text[text.index("| Cases |") :].split("\n\n")[0]
    rows = [[cell.strip() for cell in line.split("|")[1:]] for line in table.splitlines()[2:]]
    return {f"{row[0]} ({row[3]})": (float(row[4]), float(row[5])) for row in rows if row[5] != "–"}


def main() -> None:
    groups = groups_with_cvcuda()
    figure, axes = plt.subplots(figsize=(8, 0.36 * len(groups) + 1), layout="constrained")
    for who, column, offset, colour in [("gpuimg", 0, -0.2, "#2a78b5"), ("CV-CUDA", 1, 0.2, "#b8b8b8")]:
        multiples = [pair[column] for pair in groups.values()]
        bars = axes.barh([place + offset for place in range(len(groups))], multiples, 0.4, label=who, color=colour)
        axes.bar_label(bars, fmt="%.1f", padding=3, fontsize=7)
    axes.set_yticks(range(len(groups)), list(groups))
    axes.set(xscale="log", xlim=(1, 100), ylim=(len(groups) - 0.4, -0.6))
    axes.set_xticks([1, 2, 5, 10, 20, 50, 100], ["1", "2", "5", "10", "20", "50", "100"])
    axes.set_xlabel("Time on an H100, as a multiple of the memory floor. Shorter is faster.")
    axes.set_ylabel("The cases that both have (how many)")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper right")
    figure.savefig(DOCS / "images" / "performance.png", dpi=110)


if __name__ == "__main__":
    main()
