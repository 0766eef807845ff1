title: pc-engine
author: the pc-engine authors
copyright: "2026"
only_build_toc_files: true
execute:
  execute_notebooks: "off"
parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]
sphinx:
  extra_extensions: [sphinx-mathjax-offline, sphinx.ext.autodoc, sphinx.ext.napoleon]
  local_extensions: {flags: _ext}
  config:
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
    html_copy_source: false
    html_theme_options:
      navbar_persistent: []
      use_download_button: false
      home_page_in_toc: true
