package adopt

import (
	"math"

	"github.com/acpmux-actors/acpmux-actors/internal/base/shell"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// HandOff readies a conversation for another process, and says where a watch of it begins: after all that it holds now.
func (k Keeper) HandOff(id string) (record.HandedOff, *messages.Error) {
	if err := k.Restore(id); err != nil {
		return record.HandedOff{}, rpcerr.Storage(err)
	}
	path, missing := locate(k.ConfigDir, id)
	if missing != nil {
		return record.HandedOff{}, rpcerr.Refused("handoff.no_conversation", "there is nothing to resume: %s", missing.Message)
	}
	file, err := openRegular(path)
	if err != nil {
		return record.HandedOff{}, unreadable(err)
	}
	defer file.Close()
	t := newTeller(path, record.Cursor{})
	end, err := t.pass(file, 0, math.MaxInt64)
	if err != nil {
		return record.HandedOff{}, unreadable(err)
	}
	t.Offset, t.Check, t.Own = end, checksum(file, end), end
	return record.HandedOff{AgentSessionID: id, Path: path, Cursor: t.Cursor}, nil
}

// ResumeCommand is one line for a POSIX shell. configDir is empty for the usual one.
func ResumeCommand(cwd, configDir, id string) string {
	variable := ""
	if configDir != "" {
		variable = "CLAUDE_CONFIG_DIR=" + shell.Folder(configDir) + " "
	}
	return "cd " + shell.Folder(cwd) + " && " + variable + "claude --resume " + id
}
