# What the controller asks of a target's /bin/sh.

# is_private DIR: it is this user's, and nobody else can write to it.
is_private() {
  [ -d "$1" ] && [ ! -L "$1" ] && [ -O "$1" ] && case $(ls -ld "$1") in d????-??-?*) ;; *) false ;; esac
}

# has_folder DIR...
has_folder() {
  for dir; do is_private "$dir" && return; done
  false
}

# find_agent NAME DIR...: prints the folder that has it, undamaged.
find_agent() {
  name=$1
  shift
  for dir; do
    if is_private "$dir" && [ -x "$dir/$name" ] && read -r sum <"$dir/$name.cksum" && [ "$(cksum <"$dir/$name")" = "$sum" ]; then
      printf '%s\n' "$dir"
      return
    fi
  done 2>/dev/null
}

# unfit DIR KIB: prints why a program of that size cannot be kept there.
unfit() {
  (umask 077 && mkdir -p "$1") 2>&1 || return
  is_private "$1" || { echo "it is a link, or another user owns it or can write to it"; return; }
  [ "$2" -gt 0 ] || return
  free=$(df -Pk "$1" 2>/dev/null | { read -r _; read -r _ _ _ free _; echo "$free"; })
  [ "$free" -lt "$2" ] 2>/dev/null && { echo "No space left on device: $2 KiB are needed, and $free are free"; return; }
  { echo '#!/bin/sh' >"$1/probe.$$" && chmod 700 "$1/probe.$$"; } 2>&1 &&
    { "$1/probe.$$" 2>/dev/null || echo "programs cannot run from it (is it mounted noexec?)"; }
  rm -f "$1/probe.$$"
}

# make_folder KIB DIR...: prints the first that is fit.
make_folder() {
  size=$1 reasons=
  shift
  for dir; do
    reason=$(unfit "$dir" "$size")
    [ -n "$reason" ] || { printf '%s\n' "$dir"; return; }
    reasons="$reasons
$dir: $reason"
  done
  printf '%s\n' "$reasons"
  false
}

sha256_of() {
  for tool in sha256sum 'shasum -a 256' sha256 'openssl dgst -r -sha256'; do
    if command -v "${tool%% *}" >/dev/null; then $tool <"$1"; return; fi
  done
  echo "the target has none of sha256sum, shasum, sha256 and openssl" >&2
}

# receive PATH SHA256: unpacks the input. PATH appears only once it is whole.
receive() {
  draft=$1.$$.part
  if (set -C && umask 077 && gzip -dc >"$draft"); then
    case $(sha256_of "$draft") in
      "$2"*) chmod 755 "$draft" && mv -f "$draft" "$1" && return ;;
      *) echo "its SHA-256 is not that of what was sent" ;;
    esac
  fi
  rm -f "$draft"
  false
}

# keep_agent DIR NAME: notes a checksum that is quick to check, and removes old versions.
keep_agent() {
  cksum <"$1/$2" >"$1/$2.$$.sum" && mv -f "$1/$2.$$.sum" "$1/$2.cksum" || return
  find "$1"/brine-agent-* -prune -type f -mtime +7 -exec rm -f {} + 2>/dev/null
  true
}

# wipe_at_exit DIR: removes only what Brine put there, since the folder may be the operator's.
wipe_at_exit() {
  wiped=$1
  trap 'rm -rf "$wiped"/brine-agent-* "$wiped/running_data"; rmdir "$wiped" 2>/dev/null' EXIT
  trap exit HUP PIPE TERM
}
