# A stand-in, which keeps each dataset as a folder of properties.
.zfs: &zfs
  files:
    /usr/local/sbin/zfs: |
      #!/bin/bash
      verb=$1 last=${!#} before=${*: -2:1}
      dataset=/srv/zfs/${last//\//_}
      store() { for word; do [[ $word != *=* ]] || echo "${word#*=}" >"$dataset/${word%%=*}"; done; }
      case $verb in
        create) mkdir -p "$dataset"; store type=filesystem origin=- "$@"; [[ $* != *-V* ]] || store type=volume volsize="$(numfmt --from=iec "$before")" ;;
        clone) mkdir "$dataset"; store type=filesystem origin="$before" "$@" ;;
        snapshot | bookmark) mkdir "$dataset"; store type="$verb" ;;
        get) cat "$dataset/$before" 2>/dev/null || { echo "cannot open '$last': dataset does not exist" >&2; exit 1; } ;;
        list) ls /srv/zfs | grep @ | sed "s|_|/|" ;;
        set) store "$@" ;;
        promote) store origin=- ;;
        destroy) rm -r "$dataset" ;;
        holds) cat "$dataset/holds" 2>/dev/null || true ;;
        hold) printf '%s\t%s\tnow\n' "$last" "$before" >"$dataset/holds" ;;
        release) rm "$dataset/holds" ;;
      esac
  setup: |
    zfs create -o quota=0 -o atime=on tank/old; zfs create -V 1G tank/disk
    zfs snapshot tank/old@a; zfs snapshot tank/old@b; zfs hold kept tank/old@b
    zfs bookmark tank/old@a tank/old#a; zfs clone tank/old@a tank/copy
zfs.filesystem_present:
  - {<<: *zfs, args: {name: tank/new, properties: {compression: lz4}}, fails: zfs create}
  - {<<: *zfs, args: {name: tank/old, properties: {quota: 1.5G, atime: false}}, fails: zfs set, check: grep -x 1610612736 /srv/zfs/tank_old/quota}
zfs.volume_present:
  - {<<: *zfs, args: {name: tank/new, volume_size: 2G}, fails: zfs create}
zfs.snapshot_present:
  - {<<: *zfs, args: {name: tank/old@c}, fails: zfs snapshot}
zfs.bookmark_present:
  - {<<: *zfs, args: {name: b, snapshot: tank/old@b}, fails: zfs bookmark}
zfs.hold_present:
  - {<<: *zfs, args: {name: kept, snapshot: tank/old@a}, fails: zfs hold kept}
zfs.scheduled_snapshot:
  - <<: *zfs
    setup: zfs create tank/old; zfs snapshot tank/old@auto-20200101_000000; zfs hold year tank/old@auto-20200101_000000; zfs snapshot tank/old@other
    args: {name: tank/old, prefix: auto, schedule: {year: 1}}
    check: '[ ! -e /srv/zfs/tank_old@auto-20200101_000000 ]; [ -e /srv/zfs/tank_old@other ]'
zfs.promoted:
  - {<<: *zfs, args: {name: tank/copy}, fails: zfs promote}
zfs.filesystem_absent:
  - {<<: *zfs, args: {name: tank/copy}, fails: zfs destroy}
zfs.volume_absent:
  - {<<: *zfs, args: {name: tank/disk}, fails: zfs destroy}
zfs.snapshot_absent:
  - {<<: *zfs, args: {name: tank/old@a}, fails: zfs destroy}
zfs.bookmark_absent:
  - {<<: *zfs, args: {name: 'tank/old#a'}, fails: zfs destroy}
zfs.hold_absent:
  - {<<: *zfs, args: {name: kept, snapshot: tank/old@b}, fails: zfs release}
