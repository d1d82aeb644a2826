site_name: samebits
site_description: Books whose figures cannot drift

theme:
  name: material
  font: false  # so that no page asks another host for anything
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs]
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
extra_css: [assets/book.css]

markdown_extensions:
  - admonition
  - tables
  - toc: {permalink: true}
  - pymdownx.highlight
  - pymdownx.details
  - pymdownx.snippets: {base_path: !relative $config_dir, check_paths: true}
  - pymdownx.superfences

validation:
  anchors: warn
  omitted_files: warn

nav:
  - Introduction: index.md
  - Manual:
      - Getting started:
          - manual/tutorial.md
          - manual/adopting.md
          - manual/pins.md
          - manual/comparison.md
      - Your code:
          - manual/programs.md
          - manual/inputs.md
          - manual/content-pins.md
          - manual/models.md
          - manual/sweeps.md
          - manual/audit.md
      - Pages:
          - manual/writing.md
          - manual/numbers.md
          - manual/claims.md
          - manual/preview.md
      - Figures:
          - manual/figures.md
          - manual/marks.md
          - manual/plots.md
      - Publishing:
          - manual/building.md
          - manual/reading.md
          - manual/print.md
          - manual/papers.md
      - Automata:
          - manual/patterns.md
          - manual/own-rules.md
          - manual/objects.md
          - manual/searches.md
          - manual/gpu.md
          - manual/run-here.md
      - Servers:
          - manual/grading.md
          - manual/mcp.md
      - Background:
          - manual/reproducibility.md
          - manual/performance.md
  - Reference:
      - reference/scenes.md
      - reference/commands.md
      - reference/python.md
      - reference/formats.md
      - reference/limits.md
      - reference/glossary.md
  - The book:
      - Tilings:
          - tilings.md
          - uniform.md
          - isohedral.md
          - periodic.md
          - aperiodic.md
          - catalogue.md
      - Automata:
          - life.md
          - famous.md
          - generations.md
          - isotropic.md
          - larger.md
          - jaca.md
          - elementary.md
          - layered.md
          - ants.md
          - wires.md
          - cycles.md
          - excitable.md
          - forest.md
          - blocks.md
          - lenia.md
          - sandpiles.md
          - gliders.md
          - tables.md
          - worlds.md
          - scripts.md
          - presets.md
      - Your own simulations:
          - warehouse.md
          - foraging.md
          - kalman.md
          - ising.md
      - findings.md
      - gallery.md
  - Contributing:
      - manual/architecture.md
      - manual/engine.md
      - manual/extending.md
