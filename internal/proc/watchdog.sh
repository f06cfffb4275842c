# Ends a daemon's agents once the daemon is gone.
# Input: lines "watch PGID" and "forget PGID". End of input means the daemon died.
variable=$1 series=$2 badge=$3
marker=$variable$series limit="^Max file locks  *$series[0-9]\{8\} "
trap '' HUP INT TERM

while read -r verb group; do
	case $verb in
	watch) eval "watched_$group=1" ;;
	forget) unset "watched_$group" ;;
	esac
done
groups=$(set | sed -n 's/^watched_\([0-9]*\)=.*/\1/p')

# The environment has the last word, and the limit speaks where that is silent.
marked() {
	grep -qsF "$marker" "$1/environ" || { grep -qs "$limit" "$1/limits" && ! grep -qsF "$variable" "$1/environ"; }
}

# Signals every group and marked process, and fails if there was none.
# A group is dropped as soon as it is empty, because its id can then be reused.
signal() {
	live= strays=
	for group in $groups; do
		kill "-$1" "-$group" && live="$live $group"
	done
	groups=$live
	for dir in $({ grep -lsF "$marker" /proc/[0-9]*/environ; grep -ls "$limit" /proc/[0-9]*/limits; } | sed 's,/[a-z]*$,,' | sort -u); do
		read -r stat <"$dir/stat" || continue
		stat=${stat##*) }
		case $stat in Z*) continue ;; esac
		# A member of an agent's group has had its signal.
		stat=${stat#* } stat=${stat#* }
		case "$groups " in *" ${stat%% *} "*) continue ;; esac
		case $(ls -l "$dir/fd") in *"/memfd:$badge "*) continue ;; esac
		# The mark is read again, since the id may have changed hands meanwhile.
		marked "$dir" && kill "-$1" "${dir#/proc/}" && strays=1
	done
	[ -n "$groups$strays" ]
}

signal TERM
for group in $groups; do kill -CONT "-$group"; done

# The grace is a child's lifetime, so slow rounds do not stretch it.
sleep 2 &
grace=$!
while kill -0 "$grace"; do
	sleep 0.1 || sleep 1
	signal 0 || break
done
kill -0 "$grace" && kill -KILL "$grace"

for _ in 1 2 3; do
	signal KILL || break
done
