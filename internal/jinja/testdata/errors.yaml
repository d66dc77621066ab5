# Mistakes, and what their errors must say.
- {template: "a\n{{ hss }}", error: ["main:2:4", "'hss' is undefined", "2 | {{ hss }}", 'did you mean "hs"']}
- {template: "{% set x = hs[0].nn %}\n{{ x }}", error: ["main:1:12", "no attribute 'nn'", "used at main:2:4"]}
- {template: "{{ s | uper }}", error: ["no filter named 'uper'", 'did you mean "upper"']}
- {template: "{% if n %}{{ s is strng }}{% endif %}", error: ["no test named 'strng'", '"string"']}
- {template: "{{ s.startwith('a') }}", error: '"startswith"'}
- {template: "{{ d.iteritems() }}", error: "write items()"}
- {template: "{{ s | indent(frist=true) }}", error: ["no argument 'frist'", '"first"']}
- {template: "{{ s | replace('a') }}", error: "needs its argument 'new'"}
- {template: "{{ s | upper(1) }}", error: "too many arguments"}
- {template: "{{ s.split(1) }}", error: "'sep' must be a string, not int"}
- {template: "\n{% for a in l %}\n", error: ["main:2:4", "never closed", "'endfor'"]}
- {template: "{% for a in l %}\n{% endif %}", error: ["main:2:4", "'for' of line 1 is still open"]}
- {template: "{% elsif n %}", error: "unknown tag 'elsif'"}
- {template: "{{ 1 + }}", error: "expected an expression"}
- {template: "{{ (1] }}", error: "expected ')'"}
- {template: "{{ 'open }}", error: "string is never closed"}
- {template: "{# open", error: "comment is never closed"}
- {template: "{% raw %}open", error: "endraw"}
- {template: "{{ 0644 }}", error: "0o644"}
- {template: '{{ "C:\Users" }}', error: 'write a backslash as \\'}
- {template: "{{ range(a=1, 2) }}", error: "out of order"}
- {template: "{% set 1 = 2 %}", error: "only names"}
- {template: "{% set d.b = 2 %}", error: "namespace()"}
- {template: "{% break %}", error: "outside a loop"}
- {template: "{% for a, b in ['abc'] %}{% endfor %}", error: "3 values into 2"}
- {template: "{% for a in none %}{% endfor %}", error: "'NoneType' object is not iterable"}
- {template: "{{ s + n }}", error: "use ~"}
- {template: "{{ s > n }}", error: "'>' not supported between instances of 'str' and 'int'"}
- {template: "{{ n / 0 }}", error: "division by zero"}
- {template: "{{ (-2) ** 0.5 }}", error: "complex"}
- {template: "{% macro m(a) %}{% endmacro %}{{ m(1, 2) }}", error: "not more than 1"}
- {template: "{% macro m(name) %}{% endmacro %}{{ m(nme=1) }}", error: '"name"'}
- {template: "{% block a %}{% endblock %}{% block a %}{% endblock %}", error: "defined twice"}
- {template: "{% extends 'p' %}", files: {p: "{% block a required %}{% endblock %}"}, error: ["p:1", "required", "extended from main:1"]}
- {template: "{% include ['a', 'b'] %}", error: "'a' or 'b' was not found"}
- {template: "{% include 'a' ignore missing %}", files: {a: "{% include 'b' %}"}, error: "'b' was not found"}
- {template: "{% from 'a' import prot %}{{ prot }}", files: {a: "{% set port = 1 %}"}, error: ["does not export", '"port"']}
- template: "\n\n{% include 'a' %}"
  files: {a: "{% from 'b' import m %}\n{{ m() }}", b: "{% macro m() %}\n\n\n{{ 1 / 0 }}{% endmacro %}"}
  error: ["b:4:4", "called from a:2:4\n  included from main:3:4"]

# Nothing of the host is reachable.
- {template: "{{ s.__class__ }}", error: "no attribute '__class__'"}

# Limits. The test lowers those on items and output.
- {template: "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", error: "limit of 1000"}
- {template: "{% include 'a' %}", files: {a: "{% include 'a' %}"}, error: "limit of 1000"}
- {template: "{% extends 'a' %}", files: {a: "{% extends 'a' %}"}, error: "limit of 1000"}
- {template: "{% for a in l recursive %}{{ loop(l) }}{% endfor %}", error: "limit of 1000"}
- {template: "{{ range(10 ** 12) }}", error: "limit of 5000"}
- {template: "{{ 'x' * 10 ** 18 }}", error: "limit of 5000"}
- {template: "{{ s.ljust(10 ** 12) }}", error: "limit of 5000"}
- {template: "{{ '%999999999d' % 1 }}", error: "limit"}
- {template: "{{ 9 ** (9 ** 9) }}", error: "limit"}
- {template: "{% for a in l %}{% do l.append(a) %}{% endfor %}", error: "limit of 5000"}
- {template: "{% for a in range(5000) %}{{ s }}{% endfor %}", error: "limit of 65536"}
- {template: "{% set ns = namespace(s=s) %}{% for a in range(99) %}{% set ns.s = ns.s ~ ns.s %}{% endfor %}", error: "limit of 65536"}
- {template: "{% set ns = namespace(l=l) %}{% for a in range(99) %}{% set ns.l = [ns.l, ns.l] %}{% endfor %}{{ ns.l }}", error: "items to print"}
- {template: "{% set ns = namespace(t=1) %}{% for a in range(2000) %}{% set ns.t = (ns.t,) %}{% endfor %}{{ ns.t in d }}", error: "1000 levels"}
- {template: "{% import 'a' as a %}{% import 'b' as b %}{{ a.m(1) }}{{ b.m(0) }}", files: {a: &copied "{% macro m(n) %}{{ 1 / n }}{% endmacro %}", b: *copied}, error: ["b:1:", "division by zero"]}
- {template: "{% import 'a' as a %}{% import 'b' as b %}{{ a.v is defined }}{{ b.v }}", files: {a: &alike "{% set v = nope %}", b: *alike}, error: ["b:1:", "nope"]}
- {template: "{{ range(-2 ** 63, 2 ** 63 - 1) }}", error: "limit of 5000"}
