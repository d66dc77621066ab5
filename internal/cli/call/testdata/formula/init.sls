{% from tpldir ~ '/map.jinja' import app with context %}
{% from tpldir ~ '/macros.jinja' import environment %}

{{ app.home }}:
  file.directory:
    - mode: '0750'
    - makedirs: True

{% for pool, backends in app.pools.items() %}
{{ app.home }}/{{ pool }}.conf:
  file.managed:
    - source: salt://{{ tpldir }}/pool.conf
    - template: jinja
    - mode: '{{ app.mode }}'
    - context:
        pool: {{ pool }}
        backends: {{ backends | json }}
        timeout: {{ app.timeout + loop.index }}
    - require:
      - file: {{ app.home }}
    - onchanges_in:
      - test: {{ sls }}-reload
{% endfor %}

{% for worker in range(16) %}
{{ app.home }}/worker{{ worker }}.env:
  file.managed:
    - contents: {{ environment(app, worker) | json }}
{% endfor %}

{{ sls }}-reload: test.succeed_with_changes
