# Shell functions for cases with orchestrations and events.

# steps: an orchestration's JSON on stdin becomes one line a step, as `states` prints them, with
# each minion's own state run indented below it. Minions named in a comment are sorted.
steps() {
  jq -r '
    def sorted: walk(if type == "object" then del(.pid) | to_entries | sort_by(.key) | from_entries else . end);
    def is_run: type == "object" and length > 0 and all(.[]; type == "object" and has("result"));
    def run(indent):
      if is_run then
        to_entries | sort_by(.value.__run_num__)[] | (.key | split("_|-")) as $tag | .value
        | "\(indent)\(.result) \($tag[0]).\($tag[-1]) \($tag[1]): \(.comment
            | gsub("(?<ids>[a-z]+[0-9]+(, [a-z]+[0-9]+)+)"; .ids | split(", ") | sort | join(", ")) | tojson)",
          (.changes | select(. != {} and . != null)
           | if .out == "highstate" then
               .ret | to_entries | sort_by(.key)[] | "\(indent)    \(.key):", (.value | run(indent + "      "))
             else "\(indent)    \(sorted | tojson)" end)
      else "\(indent)\(sorted | tojson)" end;
    .data[] | run("")'
}

# orch ARG...: state.orchestrate, shown by `steps`.
orch() { salt-run --out=json state.orchestrate "$@" | steps; }

# events_up: records the master's event bus from now on, for `events` and `await`.
events_up() {
  daemon_up events salt-run state.event
  events_flow() { salt-run event.send fleet/probe && sleep 0.2 && grep -q ^fleet/probe /var/log/fleet/events.log; }
  patiently 120 events_flow
}

# events REGEX: the recorded events whose whole tag matches, each as {"tag": ..., "data": ...}.
events() {
  jq -Rc --arg tag "^($1)\$" 'split("\t") | select(length == 2 and (.[0] | test($tag)))
    | {tag: .[0], data: (.[1] | fromjson?)}' /var/log/fleet/events.log
}

# await REGEX [COUNT]: waits until that many such events are recorded.
await() {
  events_seen() { [ "$(events "$1" | wc -l)" -ge "$2" ]; }
  patiently 90 events_seen "$1" "${2:-1}"
}

# unworded: the output of `states` or `steps`, without the comment of whatever failed.
unworded() { sed -E 's/^( *false [a-z_]+\.[a-z_]+ [^"]*): ".*/\1/'; }
