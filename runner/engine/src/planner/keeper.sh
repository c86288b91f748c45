# shellcheck shell=sh
# Reads "+ GROUP" and "- GROUP" as process groups come and go. Its input ends when docmuster does,
# however that happens, and then it kills the groups that are left.
trap '' HUP INT TERM
groups=' '
while read -r change group; do
  case $change$groups in
    +*) groups="$groups$group " ;;
    -*" $group "*) groups="${groups%% "$group" *} ${groups#* "$group" }" ;;
  esac
done
[ "$groups" = ' ' ] && exit

# Prints each process's id, parent and group. A small Linux image has no ps, and macOS no /proc.
list_processes() {
  if [ -r /proc/self/stat ]; then
    for file in /proc/[0-9]*/stat; do
      read -r line <"$file" || continue
      fields=${line##*) }
      # shellcheck disable=SC2086 # It is split into its fields.
      set -- $fields
      echo "${line%% *} $2 $3"
    done
  else
    ps -A -o pid= -o ppid= -o pgid=
  fi
}

# A descendant that has left its group can be found only while its parent lives, so those that are
# found are stopped, and none is killed before a search has found no more.
found=' '
while :; do
  more=$(list_processes | while read -r process parent group; do
    case $found in *" $process "*) continue ;; esac
    case $groups in *" $group "*) printf '%s ' "$process" && continue ;; esac
    case $found in *" $parent "*) printf '%s ' "$process" ;; esac
  done)
  [ -n "$more" ] || break
  for process in $more; do kill -s STOP "$process"; done
  found=$found$more
done
for process in $found; do kill -s KILL "$process"; done
for group in $groups; do kill -s KILL -- "-$group"; done
