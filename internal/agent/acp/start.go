package acp

import (
	"fmt"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/version"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const protocolVersion = 1

// peer is what the agent says of itself.
type peer struct {
	info         *messages.Implementation
	capabilities jsonx.Raw
	logins       []login
	// prompts and transports are its promptCapabilities and mcpCapabilities.
	prompts, transports           map[string]jsonx.Raw
	loads, resumes, forks, steers bool
}

type login struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

type fields = map[string]jsonx.Raw

func (t *translator) Start(out *agent.Output) { t.initialize(t.onInitialized, out) }

func (t *translator) initialize(then call, out *agent.Output) {
	t.request("initialize", jsonx.Object{
		"protocolVersion":    protocolVersion,
		"clientInfo":         messages.Implementation{Name: "acpmux-actors", Version: version.Number},
		"clientCapabilities": jsonx.Object{"fs": jsonx.Object{"readTextFile": false, "writeTextFile": false}, "terminal": false},
	}, func(result jsonx.Raw, err *messages.Error, out *agent.Output) {
		if err == nil {
			t.peer, err = readPeer(result)
		}
		then(result, err, out)
	}, out)
}

func readPeer(result jsonx.Raw) (peer, *messages.Error) {
	r := jsonx.Lenient[fields](result)
	if jsonx.Lenient[float64](r["protocolVersion"]) != protocolVersion {
		return peer{}, rpcerr.Refused("agent_spawn_failed", "the agent answered with ACP version %.40q, and only version %d is supported",
			r["protocolVersion"], protocolVersion)
	}
	can := jsonx.Lenient[fields](r["agentCapabilities"])
	sessions := jsonx.Lenient[fields](can["sessionCapabilities"])
	steering := jsonx.Lenient[fields](jsonx.Lenient[fields](r["_meta"])["steering"])
	return peer{
		info: jsonx.Lenient[*messages.Implementation](r["agentInfo"]), capabilities: tidy(r["agentCapabilities"]),
		logins: jsonx.Lenient[[]login](r["authMethods"]), prompts: jsonx.Lenient[fields](can["promptCapabilities"]),
		transports: jsonx.Lenient[fields](can["mcpCapabilities"]),
		loads:      offered(can["loadSession"]), resumes: offered(sessions["resume"]), forks: offered(sessions["fork"]),
		steers: offered(steering["supported"]),
	}, nil
}

// offered reads a capability, which is a flag or an object.
func offered(value jsonx.Raw) bool { return present(value) && string(value) != "false" }

func (t *translator) onInitialized(_ jsonx.Raw, err *messages.Error, out *agent.Output) {
	if err == nil {
		t.keepUsableServers(out)
	}
	switch launch := &t.launch; {
	case err != nil:
		t.refuse(startFailed(err), out)
	case launch.Resume == "":
		t.openSession(methodNew, "", t.onOpened, out)
	case launch.Fork && !t.peer.forks:
		t.refuse(agent.ResumeFailed{Reason: "the agent cannot copy a conversation"}, out)
	case launch.Fork && launch.ForkAt != "":
		t.refuse(agent.ResumeFailed{Reason: "the agent cannot copy a conversation up to an earlier point"}, out)
	case launch.Fork:
		t.openSession(methodFork, launch.Resume, t.onOpened, out)
	case t.peer.resumes:
		t.openSession(methodResume, launch.Resume, t.onOpened, out)
	case t.peer.loads:
		t.openSession(methodLoad, launch.Resume, t.onOpened, out)
	default:
		t.refuse(agent.ResumeFailed{Reason: "the agent cannot resume a conversation"}, out)
	}
}

// keepUsableServers leaves out the MCP servers whose transport the agent does not offer. Every agent takes stdio.
func (t *translator) keepUsableServers(out *agent.Output) {
	t.launch.MCPServers = slices.DeleteFunc(slices.Clone(t.launch.MCPServers), func(raw jsonx.Raw) bool {
		server := jsonx.Lenient[fields](raw)
		name, transport := jsonx.Lenient[string](server["name"]), jsonx.Lenient[string](server["type"])
		if transport == "" || transport == "stdio" || offered(t.peer.transports[transport]) {
			return false
		}
		out.Emit(agent.Note{Text: fmt.Sprintf("The MCP server %.200q was left out, since the agent takes none over %.20s", name, transport)})
		return true
	})
}

func (t *translator) onOpened(_ jsonx.Raw, err *messages.Error, out *agent.Output) {
	switch {
	case err == nil:
		t.applyLaunch(t.ready, out)
	case t.launch.Resume == "" || err.Reason() == reasonLogin: // after a login, the conversation is still there
		t.refuse(startFailed(err), out)
	default:
		t.refuse(agent.ResumeFailed{Reason: err.Message, MayExist: !conversationGone(err)}, out)
	}
}

func (t *translator) ready(_ jsonx.Raw, err *messages.Error, out *agent.Output) {
	if err != nil {
		t.refuse(startFailed(err), out)
		return
	}
	t.served = true
	out.Emit(agent.Ready{
		AgentSessionID: t.sessionID, AgentInfo: t.peer.info, AgentCapabilities: t.peer.capabilities, Steering: t.peer.steers,
		Modes: t.settings.listModes(), Models: t.settings.listModels(), ConfigOptions: t.settings.rawOptions,
		Forgets: !t.peer.resumes && !t.peer.loads, KeepsRejected: keepsRejected(t.peer.info),
	})
	// A new conversation waits for its first prompt, before which an agent may not have stored it.
	if t.launch.Resume != "" {
		t.reportConversation(out)
	}
	t.finishOpening(out)
}

func (t *translator) refuse(why agent.Event, out *agent.Output) {
	t.opening = opening{phase: closed}
	out.Emit(why)
}

func (t *translator) reportConversation(out *agent.Output) {
	if now := (agent.Conversation{AgentSessionID: t.sessionID, Model: t.settings.model}); now != t.reported {
		t.reported = now
		out.Emit(now)
	}
}
