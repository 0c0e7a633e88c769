project:
  type: website
  output-dir: _docs
  resources: [katex]

format:
  html:
    theme: default # cosmo, nbdev's choice, loads Google Fonts
    css: styles.css
    toc: true
    grid:
      body-width: 900px
      margin-width: 200px
    html-math-method:
      method: katex
      url: /katex/

website:
  title: marketlit
  navbar:
    search: true
  sidebar:
    style: floating
    collapse-level: 1
    contents:
      - text: Tour
        href: index.ipynb
      - section: Conjoint
        href: conjoint/index.ipynb
        contents: conjoint/[0-9]*
      - section: Demand
        href: demand/index.ipynb
        contents: demand/[0-9]*
      - section: Piles
        href: piles/index.ipynb
        contents: piles/[0-9]*
      - section: Manual
        contents:
          - manual/files.ipynb
          - manual/datasets.ipynb
          - manual/storage.ipynb
          - manual/reports.ipynb
          - manual/cli.ipynb
          - manual/scaling.ipynb
          - manual/teaching.ipynb
          - manual/benchmarks.ipynb
          - manual/reference.ipynb
          - manual/contributing.ipynb
          - manual/cli_options.ipynb
          - manual/course.ipynb
      - section: Core
        href: core/index.ipynb
        contents: core/[0-9]*
