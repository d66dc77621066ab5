# Puts back the salt-minion and salt-call that the state brine kept.
{% from 'brine/map.jinja' import brine %}

{% for command in ['salt-minion', 'salt-call'] %}
restore-{{ command }}:
  cmd.run:
    - name: mv {{ brine.commands }}/{{ command }}.salt {{ brine.commands }}/{{ command }}
    - onlyif: test -e {{ brine.commands }}/{{ command }}.salt
    - onchanges_in:
      - cmd: restart-minion
{% endfor %}

# A later switch may again begin under a stock master.
forget-the-brine-master:
  file.absent:
    - name: {{ opts.pki_dir }}/master_speaks_brine

restart-minion:
  cmd.run:
    - name: sleep 5; {{ brine.restart }}
    - bg: True
    - order: last
