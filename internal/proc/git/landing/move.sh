# Moves the base, and then the chat's worktree. It is one process so that it ends well whatever becomes of its parent.
# The arguments run git. Descriptor 3 holds the turn, and no child may keep that.
at() { [ "$1" = "$2" ] || exit 3; }
{
	if [ "$old" = "$new" ]; then
		:
	elif [ -n "$checkout" ]; then
		at "$("$@" -C "$checkout" symbolic-ref --quiet HEAD) $("$@" -C "$checkout" rev-parse HEAD)" "refs/heads/$base $old"
		"$@" -C "$checkout" -c "branch.$base.mergeOptions=" merge --quiet --ff-only --no-autostash --no-overwrite-ignore --no-verify-signatures "$new" || exit
	else
		"$@" update-ref -m "$GIT_REFLOG_ACTION" "refs/heads/$base" "$new" "$old" || exit
	fi

	# What the agent has done since its work was gathered stays as it is.
	at "$("$@" rev-parse HEAD)" "$head"
	"$@" update-ref -m "$GIT_REFLOG_ACTION" "refs/heads/$branch" "$head" "$tip" &&
		"$@" symbolic-ref HEAD "refs/heads/$branch" &&
		"$@" reset --quiet "$work" -- &&
		"$@" checkout --quiet --no-overwrite-ignore -B "$branch" "$sequel" --
	exit
} 3>&-
