package demo

// compactBuffer is the part of the context kept for compaction, in tokens.
const compactBuffer = 33_000

// contextUsage is a made-up breakdown that adds up, grows with the conversation and follows the MCP servers.
func (a *agent) contextUsage() object {
	var tools []object
	for _, s := range a.servers {
		for _, tool := range s.tools {
			if s.connected {
				tools = append(tools, object{"name": "mcp__" + s.name + "__" + tool, "serverName": s.name, "tokens": 60 * len(tool), "isLoaded": false})
			}
		}
	}
	files := []object{{"path": "~/.claude/CLAUDE.md", "type": "User", "tokens": 420}, {"path": "CLAUDE.md", "type": "Project", "tokens": 1860}}
	skills := []object{{"name": "code-review", "source": "built-in", "tokens": 358}, {"name": "charts", "source": "built-in", "tokens": 482}}

	category := func(id, name, kind string, tokens int) object {
		return object{"id": id, "name": name, "kind": kind, "tokens": tokens, "color": "inactive"}
	}
	categories := []object{
		category("system_prompt", "System prompt", "used", 2350),
		category("system_tools", "System tools", "used", 12_800),
		category("mcp_tools", "MCP tools", "used", tokensOf(tools)),
		category("memory_files", "Memory files", "used", tokensOf(files)),
		category("skills", "Skills", "used", tokensOf(skills)),
		category("messages", "Messages", "used", min(900*len(a.conversation.rows), contextWindow/2)),
	}
	total := tokensOf(categories)
	categories = append(categories,
		category("system_tools_deferred", "System tools (deferred)", "deferred", 13_100),
		category("autocompact_buffer", "Autocompact buffer", "buffer", compactBuffer),
		category("free_space", "Free space", "free", contextWindow-compactBuffer-total),
	)
	return object{
		"categories": categories, "totalTokens": total, "maxTokens": contextWindow, "percentage": 100 * total / contextWindow,
		"model": a.model, "memoryFiles": files, "mcpTools": tools,
		"skills": object{"totalSkills": len(skills), "includedSkills": len(skills), "tokens": tokensOf(skills), "skillFrontmatter": skills},
	}
}

func tokensOf(rows []object) (sum int) {
	for _, row := range rows {
		tokens, _ := row["tokens"].(int)
		sum += tokens
	}
	return sum
}
