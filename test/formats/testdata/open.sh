# Reads back all that store.sh stored. The master's part comes first, since a minion would send its facts again.
show() { echo "$1: $("${@:2}")"; }
selected() { salt --preview-target --out=json "$@" | jq -c .; }
answer() { on web1 --out=json "${@:2}" | jq -c ".local$1"; }

master_up && patiently 30 selected '*'
show job runner jobs.lookup_jid "$(</srv/ids/kept)"
show grains selected -G role:shop
show pillar selected -I password:correct-horse
show queue runner queue.list_items chores
show bank runner cache.fetch paint colour
show drift eval "brine drift --out=json | jq -r '.minions[].states[] | .function + \" \" + .name'"
chmod 644 /srv/ids/token
show token eval 'setpriv --reuid=nobody salt --preview-target --out=json web1 | jq -c .'
show mine runner mine.get web1 login

minion_start web1
patiently 60 answers web1
show spool settles 'has("web1")' runner jobs.lookup_jid "$(</srv/ids/spooled)"
patiently 30 test -e /tmp/queued
show 'queued job' cat /tmp/queued
show 'kept return' answer .return saltutil.find_cached_job "$(</srv/ids/kept)"
show data answer '' data.get colour
show schedule answer .drift.function schedule.list return_yaml=False
show request answer .default.mods state.check_request
show archive answer '[].changes' state.apply app queue=True
