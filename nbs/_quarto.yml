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
    collapse-level: 1 # every section is folded but the one being read

metadata-files: [sidebar.yml] # written by tools/sidebar.py
