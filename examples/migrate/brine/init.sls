# Makes salt-minion and salt-call Brine's. Salt's own are kept beside them, for brine.undo.
{% from 'brine/map.jinja' import brine %}

brine-agent:
  file.managed:
    - name: {{ brine.agent }}
    - source: {{ brine.source }}
    - mode: '0755'
    - makedirs: True
    - show_changes: False

# An agent that cannot run here, or cannot read this configuration, replaces nothing.
brine-agent-works:
  cmd.run:
    - name: {{ brine.agent }} call -c {{ opts.config_dir | quote }} --local test.ping
    - unless: test {{ brine.commands }}/salt-minion -ef {{ brine.agent }}
    - require:
      - file: brine-agent

{% for command in ['salt-minion', 'salt-call'] %}
keep-{{ command }}:
  cmd.run:
    - name: cp -P {{ brine.commands }}/{{ command }} {{ brine.commands }}/{{ command }}.salt
    - unless: test {{ brine.commands }}/{{ command }} -ef {{ brine.agent }}
    - require:
      - cmd: brine-agent-works

link-{{ command }}:
  file.symlink:
    - name: {{ brine.commands }}/{{ command }}
    - target: {{ brine.agent }}
    - force: True
    - require:
      - cmd: keep-{{ command }}
    - onchanges_in:
      - cmd: restart-minion
{% endfor %}

# It waits, so that this run's return is sent first.
restart-minion:
  cmd.run:
    - name: sleep 5; {{ brine.restart }}
    - bg: True
    - order: last
    - onchanges:
      - file: brine-agent
