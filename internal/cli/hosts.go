package cli

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) registerHost(cmd *cobra.Command, host *string) {
	cmd.Flags().StringVar(host, "host", "", "the `host` of the fleet to make the chat on; --cwd is then a folder there")
	_ = cmd.RegisterFlagCompletionFunc("host", a.completeHosts)
}

func (a *app) completeHosts(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return a.completeFromDaemon(cmd, func(ctx context.Context) (names []cobra.Completion) {
		if f, err := call[messages.Fleet](ctx, a, messages.GetFleet{}); err == nil {
			for _, host := range f.Hosts {
				names = append(names, offer(host.Name, reach(host).Text))
			}
		}
		return names
	})
}

// splitName takes a new chat's host from --host or from its name.
func splitName(flag, given string) (host, name string, err error) {
	host = fleet.HostOf(given)
	switch {
	case host == "":
		return flag, given, nil
	case flag != "" && flag != host:
		return "", "", usage("%q names the host %s, and --host names %s", given, host, flag)
	}
	return host, strings.TrimPrefix(given, host+"/"), nil
}

// nameBeside lets a new name repeat the host of the chat that it is for.
func nameBeside(chat *messages.Detail, name string) string {
	if host := fleet.HostOf(chat.SessionID); host != "" {
		return strings.TrimPrefix(name, host+"/")
	}
	return name
}

// folderOn makes a folder absolute. With none given it is this one's path, on another host too.
func folderOn(host, folder string) (string, error) {
	if fromHome(folder) {
		return folder, nil // the host that makes the chat knows its home
	}
	if host != "" && folder != "" && !filepath.IsAbs(folder) {
		return "", fail(exitUsage, "bad_cwd", "--cwd is a folder of %s, so it must be an absolute path or begin with ~/", host)
	}
	folder, err := filepath.Abs(folder)
	if err != nil {
		return "", fail(exitUsage, "bad_cwd", "cannot tell which folder this is: %v", err)
	}
	return folder, nil
}

func fromHome(folder string) bool { return folder == "~" || strings.HasPrefix(folder, "~/") }

// warnUnreachable says what a list lacks. With --json, the result itself does.
func (a *app) warnUnreachable(what string, hosts []string) {
	if len(hosts) > 0 && !a.json {
		a.note(term.Yellow, "%s", draw.Missing(what, hosts))
	}
}

func withUnreachable(result jsonx.Object, hosts []string) jsonx.Object {
	if len(hosts) > 0 {
		result["unreachable"] = hosts
	}
	return result
}
