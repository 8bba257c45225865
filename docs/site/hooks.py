"""Adds to the site what is not a page of docs/: the README, the files that pages link to, and the reference."""

import re
from pathlib import Path

from cpp_reference import reference_pages
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).resolve().parents[2]
OUTSIDE_LINK = re.compile(r"(?<=\]\()\.\./([^)#]+)")
LANGUAGES = {".cu": "cpp", ".cpp": "cpp", ".c": "c", ".py": "python"}


def page_for(path: str) -> str:
    return "index.md" if path == "README.md" else f"files/{path}.md"


def on_files(files: Files, config: MkDocsConfig) -> Files:
    # Its links become those of a page in docs/.
    readme = re.sub(r"(?<=\]\()(?!http|#)", "../", (ROOT / "README.md").read_text()).replace("](../docs/", "](")
    pages = {"index.md": readme, "reference/python.md": "# Python\n\n::: gpuimg"}
    for text in [readme, *(file.content_string for file in files.documentation_pages())]:
        for path in set(OUTSIDE_LINK.findall(text)) - {"README.md"}:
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
