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
        contents:
          - section: Foundations
            contents:
              - conjoint/00_coding.ipynb
              - conjoint/01_study.ipynb
              - conjoint/02_simulation.ipynb
              - conjoint/03_logit.ipynb
              - conjoint/04_partworths.ipynb
              - conjoint/04a_prediction.ipynb
              - conjoint/05_validation.ipynb
          - section: Hierarchical Bayes
            contents:
              - conjoint/10_hb.ipynb
              - conjoint/11_posterior.ipynb
              - conjoint/12_priors.ipynb
              - conjoint/13_constraints.ipynb
              - conjoint/14_attendance.ipynb
          - section: Inside the sampler
            contents:
              - conjoint/15_blocks.ipynb
              - conjoint/16_hamiltonian.ipynb
              - conjoint/17_interweaving.ipynb
              - conjoint/18_chain.ipynb
          - section: The sparse SVM
            contents:
              - conjoint/20_margins.ipynb
              - conjoint/21_elimination.ipynb
              - conjoint/22_tuning.ipynb
              - conjoint/23_svm.ipynb
              - conjoint/24_methods.ipynb
          - section: Markets and products
            contents:
              - conjoint/30_shares.ipynb
              - conjoint/31_options.ipynb
              - conjoint/32_scenario.ipynb
              - conjoint/33_market.ipynb
              - conjoint/34_willingness.ipynb
              - conjoint/35_shelf.ipynb
              - conjoint/36_lines.ipynb
              - conjoint/37_costs.ipynb
              - conjoint/38_search.ipynb
              - conjoint/39_advice.ipynb
              - conjoint/39a_recommendation.ipynb
              - conjoint/39b_widgets.ipynb
          - section: Survey design
            contents:
              - conjoint/40_exchange.ipynb
              - conjoint/41_prohibitions.ipynb
              - conjoint/42_design.ipynb
          - section: Reading files
            contents:
              - conjoint/06_reading.ipynb
              - conjoint/07_layouts.ipynb
              - conjoint/07a_sawtooth.ipynb
              - conjoint/07b_cho.ipynb
              - conjoint/08_answers.ipynb
              - conjoint/09_checks.ipynb
          - conjoint/90_assignment.ipynb
      - section: Demand
        href: demand/index.ipynb
        contents:
          - section: Data
            contents:
              - demand/01_panel.ipynb
              - demand/01a_tariffs.ipynb
              - demand/01b_features.ipynb
              - demand/01c_readers.ipynb
          - section: The models
            contents:
              - demand/02_process.ipynb
              - demand/03_model.ipynb
              - demand/04_baskets.ipynb
              - demand/05_simulation.ipynb
              - demand/06_likelihood.ipynb
              - demand/11_rivals.ipynb
          - section: Estimation
            contents:
              - demand/13_reference.ipynb
              - demand/18_estimation.ipynb
              - demand/24_fits.ipynb
              - demand/20_prediction.ipynb
          - section: Inside the sampler
            contents:
              - demand/07_normal.ipynb
              - demand/08_packing.ipynb
              - demand/09_box.ipynb
              - demand/10_reach.ipynb
              - demand/12_gradient.ipynb
              - demand/14_hamiltonian.ipynb
              - demand/15_interweaving.ipynb
              - demand/16_starting.ipynb
              - demand/17_chain.ipynb
          - section: Pricing
            contents:
              - demand/21_shelves.ipynb
              - demand/22_scenarios.ipynb
              - demand/23_pricing.ipynb
              - demand/25_widgets.ipynb
          - section: Studies
            contents:
              - demand/26_recovery.ipynb
              - demand/27_optimum.ipynb
              - demand/28_rounding.ipynb
              - demand/29_yogurt.ipynb
              - demand/30_volumetric.ipynb
          - demand/90_assignment.ipynb
      - section: Piles
        href: piles/index.ipynb
        contents:
          - piles/01_sorts.ipynb
          - piles/02_readers.ipynb
          - piles/03_simulation.ipynb
          - piles/04_descent.ipynb
          - piles/05_search.ipynb
          - piles/06_fitting.ipynb
          - piles/07_variants.ipynb
          - piles/08_scanning.ipynb
          - piles/09_views.ipynb
          - piles/10_figures.ipynb
          - piles/10a_findings.ipynb
          - piles/11_bounds.ipynb
          - piles/12_certificates.ipynb
          - piles/13_recovery_study.ipynb
          - piles/14_comparison_study.ipynb
          - piles/90_assignment.ipynb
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
        contents:
          - core/01_jit.ipynb
          - core/02_errors.ipynb
          - core/03_cells.ipynb
          - core/04_tables.ipynb
          - core/05_parallel.ipynb
          - core/06_linear.ipynb
          - core/07_population.ipynb
          - core/08_vector.ipynb
          - core/09_chains.ipynb
          - core/10_figure.ipynb
          - core/11_display.ipynb
          - core/12_fits.ipynb
          - core/13_writing.ipynb
