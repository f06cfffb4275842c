package landing

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/visible"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/git/worktrees"
)

// signPatience allows for a passphrase to be typed.
const signPatience = 30 * time.Second

// ensureAuthor names this program where git knows no name or address.
func (l *lander) ensureAuthor(ctx context.Context) {
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		if _, err := l.repo.Run(ctx, "var", role+"_IDENT"); err != nil {
			name, _ := l.repo.Line(ctx, "config", "user.name")
			email, _ := l.repo.Line(ctx, "config", "user.email")
			l.repo = l.repo.WithEnv(role+"_NAME="+cmp.Or(name, "acpmux"), role+"_EMAIL="+cmp.Or(email, "acpmux@localhost"))
		}
	}
}

func (l *lander) asksToSign(ctx context.Context) bool {
	setting, _ := l.repo.Line(ctx, "config", "--type=bool", "commit.gpgSign")
	return setting == "true"
}

// commit signs where the config asks for that. A key that is locked holds up no land, since nobody may be there to unlock it.
func (l *lander) commit(ctx context.Context, tree, message string, parents ...string) (string, error) {
	repo, args := l.repo.WithInput(message), []string{"commit-tree", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	if l.signs && !l.unsigned {
		patient, cancel := context.WithTimeout(ctx, signPatience)
		defer cancel()
		if commit, err := repo.Line(patient, append(args, "-S")...); err == nil {
			return commit, nil
		}
		l.unsigned = true
	}
	return repo.Line(ctx, append(args, "--no-gpg-sign")...)
}

// landingCommit is the one that the base moves to. Where a fast-forward will do, it makes none.
func (l *lander) landingCommit(ctx context.Context, base, tree string) (string, error) {
	if l.Squash {
		l.signs = l.asksToSign(ctx)
		message, err := l.squashMessage(ctx, base)
		if err != nil {
			return "", err
		}
		return l.commit(ctx, tree, message, base)
	}
	if ahead, err := l.isAncestor(ctx, base, l.work.commit); ahead || err != nil {
		return l.work.commit, err
	}
	return l.commit(ctx, tree, fmt.Sprintf("Merge branch '%s' into %s\n", l.Worktree.Branch, l.Worktree.Base), base, l.work.commit)
}

// sequelOf is the commit from which the chat goes on. If other worktrees land on its branch, that keeps the commits
// that were squashed: without them, those worktrees would bring their changes a second time.
func (l *lander) sequelOf(ctx context.Context, landed string) (string, error) {
	if !worktrees.IsBase(l.Worktree) {
		return landed, nil
	}
	if kept, err := l.isAncestor(ctx, l.work.head, landed); kept || err != nil {
		return landed, err
	}
	return l.commit(ctx, landed+"^{tree}", worktrees.SquashedSubject+"\n", landed, l.work.head)
}

// leftoversMessage quotes no prompt, which may hold what a repository should not.
func (l *lander) leftoversMessage(left pathChanges) string {
	const named = 3
	verbs := slices.Compact(slices.Sorted(maps.Values(left)))
	verb := cmp.Or(map[string]string{"A": "Add", "D": "Remove"}[strings.Join(verbs, "")], "Update")
	files := slices.Sorted(maps.Keys(left))
	names := files[:min(len(files), named)]
	for i := range names {
		names[i] = path.Base(names[i])
	}
	subject := verb + " " + strings.Join(names, ", ")
	if len(files) > named {
		subject += fmt.Sprintf(" and %d more", len(files)-named)
	}
	return fmt.Sprintf("%s\n\nFrom the chat %s.\n", subjectOf(cmp.Or(l.Title, subject)), l.Chat)
}

// squashMessage is that of the only commit, or else lists them under the chat's title or the first one's subject.
func (l *lander) squashMessage(ctx context.Context, base string) (string, error) {
	earlier, err := l.repo.Run(ctx, "rev-list", "--merges", "--fixed-strings", "--grep", worktrees.SquashedSubject, base+".."+l.work.commit, "--")
	if err != nil {
		return "", err
	}
	log := []string{"log", "-z", "--reverse", "--no-merges", "--no-show-signature", "--format=%B", l.work.commit, "--not", base}
	all, err := l.repo.List(ctx, slices.Concat(log, strings.Fields(earlier), []string{"--"})...)
	if err != nil || len(all) == 1 {
		return strings.Join(all, ""), err
	}
	var list strings.Builder
	subject := l.Title
	for _, message := range all {
		first, _, _ := strings.Cut(message, "\n")
		subject = cmp.Or(subject, first)
		fmt.Fprintf(&list, "* %s\n", first)
	}
	return fmt.Sprintf("%s\n\nFrom the chat %s.\n\n%s", subjectOf(cmp.Or(subject, "Land "+l.Worktree.Branch)), l.Chat, &list), nil
}

func subjectOf(text string) string {
	const longest = 72
	letters := []rune(strings.Join(strings.Fields(visible.Text(text)), " "))
	if len(letters) > longest {
		letters = append(letters[:longest-1], '…')
	}
	return string(letters)
}
