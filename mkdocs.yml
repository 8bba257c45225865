# scripts/manual builds this site.
site_name: gpuimg
site_dir: build/manual
strict: true
use_directory_urls: false
exclude_docs: site/
not_in_nav: files/
validation: {omitted_files: warn, absolute_links: warn, unrecognized_links: warn, anchors: warn}
hooks: [docs/site/hooks.py]
extra_css: [tables.css]

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default, primary: teal}
    - {media: "(prefers-color-scheme: dark)", scheme: slate, primary: teal}

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search:
      separator: '[\s\-,:()<>]+' # So that "resize" finds views::resize.
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            extensions: [docs/site/python_reference.py]
            docstring_options: {returns_multiple_items: false}
            members_order: alphabetical
            filters: ["!^_", "^__call__$"]
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_signature_annotations: true
            show_source: false

nav:
  - Home: index.md
  - Basics:
      - getting_started.md
      - operations.md
      - pixels.md
      - chains.md
      - own_steps.md
      - own_kernels.md
      - errors.md
  - Operations:
      - catalogue.md
      - filters.md
      - geometry.md
      - colour.md
      - neighbourhoods.md
      - analysis.md
      - measures.md
      - shapes.md
      - drawing.md
  - Whole jobs:
      - files.md
      - inference.md
      - recipes.md
      - detections.md
      - training.md
      - video.md
      - python.md
      - interop.md
      - coming_from.md
      - not_included.md
  - Reference:
      - C++:
          - reference/core.md
          - reference/memory.md
          - reference/chains.md
          - reference/ops.md
          - reference/algorithms.md
          - reference/draw.md
          - reference/interop.md
      - reference/c.h.md
      - reference/python.md
  - The project:
      - performance.md
      - architecture.md
      - testing.md
      - pictures.md
      - changelog.md
