"""Makes the pages of the C++ reference from the headers' comments, which Doxygen reads."""

import re
import subprocess
import tempfile
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

PAGES = {
    "core": "Pixels, geometry and errors",
    "memory": "Images and memory",
    "chains": "Chains",
    "ops": "Operations",
    "algorithms": "Measures and algorithms",
    "draw": "Drawing",
    "interop": "Other libraries",
    "c.h": "C",
}
"""By the folder of a header, but for the `CHAIN_HEADERS`."""
CHAIN_HEADERS = ("ops/copy.cuh", "ops/describe.cuh", "ops/step.cuh", "core/per_image.cuh")

WIDTH = 75
"""How many characters of code the site's column holds."""

DOXYFILE = """
INPUT = include/gpuimg
RECURSIVE = YES
FILE_PATTERNS = *.cuh *.h
EXTENSION_MAPPING = cuh=C++
EXCLUDE_SYMBOLS = detail *::detail *::detail::* GPUIMG_DETAIL_* GPUIMG_API
MACRO_EXPANSION = YES
PREDEFINED = GPUIMG_HOST_DEVICE= GPUIMG_DETAIL_INLINE= GPUIMG_DETAIL_ANY_SPACE= GPUIMG_API= __CUDACC__
EXTRACT_ALL = YES
AUTOLINK_SUPPORT = NO
HAVE_DOT = NO
GENERATE_HTML = NO
GENERATE_LATEX = NO
GENERATE_XML = YES
XML_PROGRAMLISTING = NO
QUIET = YES
WARNINGS = NO
WARN_IF_DOC_ERROR = NO
"""


class Entry(NamedTuple):
    line: int
    name: str
    markdown: str


def text_of(element: Element | None) -> str:
    words = " ".join("".join(element.itertext()).split()) if element is not None else ""
    # Doxygen writes `view< P > &`.
    return re.sub(r"(?<=\w<) | (?=>)| (?=[&*]+( |$))", "", words)


def comment_of(element: Element) -> str:
    parts = [*element.findall("briefdescription/para"), *element.findall("detaileddescription/para")]
    for code in (code for part in parts for code in part.iter("computeroutput")):
        code.text, code.tail = f"`{code.text or ''}", f"`{code.tail or ''}"
    return " ".join(" ".join("".join(part.itertext()).split()) for part in parts)


def comment_lines(element: Element, indent: str = "") -> str:
    return "".join(f"{indent}// {line}\n" for line in textwrap.wrap(comment_of(element), WIDTH - 3 - len(indent)))


def parameters_of(element: Element, path: str) -> list[str]:
    def one(parameter: Element) -> str:
        name = text_of(parameter.find("declname")) + text_of(parameter.find("array"))
        default = text_of(parameter.find("defval"))
        return f"{text_of(parameter.find('type'))} {name}".strip() + (f" = {default}" if default else "")

    return [one(parameter) for parameter in element.findall(path)]


def call_of(start: str, parameters: list[str], end: str) -> str:
    line = f"{start}{', '.join(parameters)}{end}"
    return line if len(line) <= WIDTH else start + ",".join(f"\n    {one}" for one in parameters) + end


def declaration_of(element: Element) -> str:
    kind, type_name = element.attrib["kind"], text_of(element.find("type"))
    name = text_of(element.find("name")) or text_of(element.find("compoundname")).rpartition("::")[2]
    if kind == "function":
        qualifiers = text_of(element.find("argsstring")).rpartition(")")[2]
        start = f"{'static ' if element.get('static') == 'yes' else ''}{type_name} {name}(".lstrip()
        text = call_of(start, parameters_of(element, "param"), f"){qualifiers};")
    elif kind == "typedef":
        text = f"using {name} = {type_name};"
    elif kind == "enum":
        values = [
            f"{comment_lines(one, '    ')}    {text_of(one.find('name'))}," for one in element.findall("enumvalue")
        ]
        keyword = "enum class" if element.get("strong") == "yes" else "enum"
        text = "\n".join([f"{keyword} {name} {{", *values, "};"])
    elif kind == "variable":
        value = text_of(element.find("initializer"))
        text = f"{type_name} {name}{text_of(element.find('argsstring'))} {value}".rstrip() + ";"
    else:
        text = f"#define {name}" if kind == "define" else f"{kind} {name};"
    templates = parameters_of(element, "templateparamlist/param")
    return f"{call_of('template <', templates, '>')}\n{text}" if templates else text


def markdown_of(element: Element) -> str:
    members = [
        comment_lines(member) + declaration_of(member)
        for member in sorted(element.findall("sectiondef/memberdef[@prot='public']"), key=line_of)
        if member.get("kind") != "friend"
    ]
    parts = [f"```cpp\n{declaration_of(element)}\n```", comment_of(element)]
    return "\n\n".join([*parts, "```cpp title='Members'\n" + "\n".join(members) + "\n```"] if members else parts)


def line_of(element: Element) -> int:
    return int(element.findall("location")[0].get("line", 0))


def declarations(xml: Path) -> Iterator[tuple[str, Element]]:
    """Each with its full name."""
    for path in sorted(xml.glob("*.xml")):
        for compound in ElementTree.parse(path).findall("compounddef"):
            scope = text_of(compound.find("compoundname"))
            if compound.get("kind") in ("class", "struct", "concept") and compound.get("prot", "public") == "public":
                yield scope, compound
            elif compound.get("kind") in ("namespace", "file"):
                prefix = f"{scope}::" if compound.get("kind") == "namespace" else ""
                for member in compound.findall("sectiondef/memberdef"):
                    yield prefix + text_of(member.find("name")), member


def reference_pages(root: Path) -> dict[str, str]:
    """The Markdown of each of `PAGES`."""
    headers: defaultdict[str, list[Entry]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        settings = f"{DOXYFILE}XML_OUTPUT = {folder}"
        subprocess.run(["doxygen", "-"], input=settings, text=True, cwd=root, check=True)
        for name, element in declarations(Path(folder)):
            header = element.findall("location")[0].attrib["file"].removeprefix("include/gpuimg/")
            if "detail" not in name.split("::"):
                headers[header].append(Entry(line_of(element), name.removeprefix("gpuimg::"), markdown_of(element)))

    pages = {key: [f"# {title}"] for key, title in PAGES.items()}
    for header, entries in sorted(headers.items()):
        page = pages["chains" if header in CHAIN_HEADERS else header.split("/")[0]]
        page.append(f"## {header}")
        last = ""
        for entry in sorted(entries):
            page += [f"### `{entry.name}`", entry.markdown] if entry.name != last else [entry.markdown]
            last = entry.name
    return {key: "\n\n".join(parts) for key, parts in pages.items()}
