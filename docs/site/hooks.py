"""Adds to the site what is not a page of docs/: the README, the changelog, linked files and the reference."""

import re
from pathlib import Path

from cpp_reference import reference_pages
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).resolve().parents[2]
OUTSIDE_LINK = re.compile(r"(?<=\]\()\.\./([^)#]+)")
ROOT_PAGES = {"README.md": "index.md", "CHANGELOG.md": "changelog.md"}
LANGUAGES = {".cu": "cpp", ".cpp": "cpp", ".c": "c", ".py": "python"}


def page_for(path: str) -> str:
    return ROOT_PAGES.get(path, f"files/{path}.md")


def as_page_of_docs(path: str) -> str:
    return re.sub(r"(?<=\]\()(?!http|#)", "../", (ROOT / path).read_text()).replace("](../docs/", "](")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    pages = {page: as_page_of_docs(path) for path, page in ROOT_PAGES.items()}
    pages["reference/python.md"] = "# Python\n\n::: gpuimg"
    for text in [*pages.values(), *(file.content_string for file in files.documentation_pages())]:
        for path in OUTSIDE_LINK.findall(text) - ROOT_PAGES.keys():
            source = ROOT / path  # If it is missing, the build fails.
            pages[page_for(path)] = f"# {path}\n\n````{LANGUAGES.get(source.suffix, '')}\n{source.read_text()}````"
    pages |= {f"reference/{key}.md": text for key, text in reference_pages(ROOT).items()}
    for path, text in pages.items():
        files.append(File.generated(config, path, content=text))
    return files


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, files: Files) -> str:
    if "/" in page.file.src_uri:
        return markdown
    # In a table GitHub needs a bar escaped, even within code. MkDocs would show the backslash.
    markdown = re.sub(r"`[^`\n]*`", lambda code: code[0].replace(r"\|", "|"), markdown)
    return OUTSIDE_LINK.sub(lambda link: page_for(link[1]), markdown)
