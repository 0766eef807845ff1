title: pc-engine
author: the pc-engine authors
copyright: "2026"
only_build_toc_files: true
execute:
  execute_notebooks: "off"
parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]
html:
  favicon: _static/favicon.svg  # Or a browser asks for one, and logs that it is missing.
sphinx:
  local_extensions: {flags: _ext}  # This puts the folder on the path.
  config:
    # In place of Jupyter Book's list, whose sphinx_thebe throws an error on every page.
    extensions:
      - sphinx_togglebutton
      - sphinx_copybutton
      - myst_nb
      - jupyter_book
      - sphinx_comments  # Unused, but Jupyter Book configures it.
      - sphinx_external_toc
      - sphinx_design
      - sphinx_book_theme
      - sphinx-mathjax-offline
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - flags
      - prose_search
    nb_render_markdown_format: myst
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    myst_heading_anchors: 3
    default_role: literal
    autodoc_default_options:
      members: true
      member-order: bysource
      exclude-members: set_fit_request, set_score_request
    autodoc_typehints: none
    autodoc_inherit_docstrings: false
    add_module_names: false
    napoleon_custom_sections:
      - [Attributes, params_style]
      - [Options of the order search, params_style]
      - [Options of the gradient method, params_style]
      - [Options of training, params_style]
    strip_signature_backslash: true  # Or the attribute `graph_` is shown as `graph`.
    # The button copies an example's code, without its prompts and output.
    copybutton_prompt_text: '>>> |\.\.\. '
    copybutton_prompt_is_regexp: true
    toc_object_entries_show_parents: hide
    numfig: false
    html_context: {default_mode: auto}  # Light or dark. Without it the theme logs an error.
    html_theme_options:
      navbar_persistent: []
      home_page_in_toc: true
