site_name: My book

theme:
  name: material
  font: false  # so that no page asks another host for anything
  features: [content.code.copy, navigation.footer, navigation.sections]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: white
      toggle: {icon: material/weather-night, name: Switch to dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: black
      toggle: {icon: material/weather-sunny, name: Switch to light}

plugins: [search, samebits]

extra_css: [assets/samebits.css]
extra_javascript: [assets/samebits.js]

markdown_extensions:
  - samebits:
      # New for each build, so that Zensical's cache never skips the check of the figures.
      build_id: !!python/object/apply:secrets.token_hex []
  - admonition
  - attr_list
  - tables
  - toc: {permalink: true}
  - pymdownx.blocks.caption
  - pymdownx.highlight
  - pymdownx.superfences
