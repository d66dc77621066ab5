"""The keywords of a state that belong to the engine."""

from __future__ import annotations

STATE_INTERNAL_KEYWORDS = frozenset(
    """
    state fun order saltenv sfun require require_any require_in watch watch_any watch_in onchanges onchanges_any onchanges_in
    onfail onfail_any onfail_all onfail_in onfail_stop prereq prereq_in prerequired use use_in listen listen_in onlyif unless
    creates check_cmd retry failhard parallel aggregate fire_event reload_modules reload_grains reload_pillar runas
    runas_password umask cmd_opts_exclude __env__ __id__ __sls__
    """.split()
)
