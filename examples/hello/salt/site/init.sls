{% set root = opts['root_dir'] ~ '/site' %}

site-folder:
  file.directory:
    - name: {{ root | json }}
    - makedirs: True

site-page:
  file.managed:
    - name: {{ (root ~ '/index.html') | json }}
    - source: salt://site/index.html.jinja
    - template: jinja
    - require:
      - file: site-folder

site-link:
  file.symlink:
    - name: {{ (root ~ '/home.html') | json }}
    - target: index.html
    - require:
      - file: site-page

# Runs only when the page changes: edit the pillar and apply again.
site-size:
  cmd.run:
    - name: wc -c index.html
    - cwd: {{ root | json }}
    - onchanges:
      - file: site-page
