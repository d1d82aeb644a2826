site_name: samebits
site_description: Books whose figures cannot drift
strict: true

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

markdown_extensions:
  - admonition
  - tables
  - toc: {permalink: true}
  - pymdownx.highlight
  - pymdownx.superfences

validation:
  anchors: warn
  omitted_files: warn

nav:
  - index.md
  - Automata:
      - tilings.md
      - life.md
      - generations.md
      - elementary.md
      - ants.md
      - worlds.md
