# Gives each format a version from the future.
cache=/var/minions/web1/var/cache/salt/minion
database=/var/cache/salt/master/store/master.db
refused() {
  local said
  said=$("${@:2}" 2>&1)
  [[ $said = *'has the format 99, from a later release'* ]] && said=refused
  echo "$1: $said"
}

cp "$database" /tmp/database
printf '\0\0\0\143' | dd of="$database" bs=1 seek=60 conv=notrunc status=none # SQLite's user_version
later=("$cache"/state_requests.json "$cache"/{spool,minion_jobs}/*/*.json)
sed -Ei 's/"format": ?[0-9]+/"format":99/' "${later[@]}"
sha256sum "$database" "${later[@]}" >/tmp/sums

refused store salt-master -d
sha256sum --quiet -c /tmp/sums && sed -i 1d /tmp/sums && cp /tmp/database "$database"
refused request on web1 --local state.clear_request
refused 'kept return' on web1 --local saltutil.find_cached_job "$(</srv/ids/kept)"
master_up
minion_start web1
refused spool settles 'tostring | contains("format")' runner jobs.lookup_jid "$(</srv/ids/spooled)" missing=True
minion_down web1
sha256sum --quiet -c /tmp/sums && echo unchanged
