//go:build agents && linux

package agents

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// openAI is the Responses API, which Codex uses.
type openAI struct{}

func (openAI) read(body []byte) (t turn) {
	type tool struct{ Name string }
	var request struct {
		Tools []tool
		Input []struct {
			Type   string
			Output json.RawMessage
			Tools  []tool
		}
	}
	_ = json.Unmarshal(body, &request) // what has another shape is passed over
	for _, item := range request.Input {
		request.Tools = append(request.Tools, item.Tools...)
		if strings.HasSuffix(item.Type, "_call_output") {
			t.results = append(t.results, string(item.Output))
		}
	}
	for _, tool := range request.Tools {
		t.tools = append(t.tools, tool.Name)
	}
	return t
}

func (openAI) answer(w http.ResponseWriter, _ turn, m move, id int) {
	item := `"type":"message","role":"assistant","content":[{"type":"output_text","text":` + quoted(m.say) + `}]`
	shell := func(command string) {
		item = fmt.Sprintf(`"type":"function_call","call_id":"call_%d","name":"exec_command","arguments":%s`,
			id, quoted(`{"yield_time_ms":30000,"cmd":`+quoted(command)+`}`))
	}
	switch {
	case m.shell != "":
		shell(m.shell)
	case m.write != "":
		shell("apply_patch <<'END'\n*** Begin Patch\n*** Add File: " + m.write + "\n+written\n*** End Patch\nEND")
	case m.mcp != "":
		// Codex offers these only to scripts.
		item = fmt.Sprintf(`"type":"custom_tool_call","call_id":"call_%d","name":"exec","input":%s`,
			id, quoted("text(await tools.mcp__gsd_state__"+m.mcp+"("+m.args+"))"))
	}
	stream(w,
		fmt.Sprintf(`{"type":"response.created","response":{"id":"resp_%d"}}`, id),
		fmt.Sprintf(`{"type":"response.output_item.done","item":{"id":"item_%d",%s}}`, id, item),
		fmt.Sprintf(`{"type":"response.completed","response":{"id":"resp_%d","usage":{"input_tokens":1200,
			"input_tokens_details":{"cached_tokens":200},"output_tokens":50,"total_tokens":1250}}}`, id))
}

func (openAI) refuse(f fault, reset time.Time) refusal {
	no := func(status int, code, message string) refusal {
		return refusal{status: status, body: fmt.Sprintf(`{"error":{"type":%q,"code":%[1]q,"message":%q}}`, code, message)}
	}
	switch f {
	case rateLimit:
		return no(429, "rate_limit_exceeded", "Rate limit reached for requests per minute. Please try again in 1s.")
	case usageLimit:
		return refusal{status: 429, body: fmt.Sprintf(`{"error":{"type":"usage_limit_reached","plan_type":"pro","resets_at":%d}}`, reset.Unix())}
	case overloaded:
		return no(503, "server_is_overloaded", "The engine is currently overloaded, please try again later.")
	case badKey:
		return no(401, "invalid_api_key", "Incorrect API key provided.")
	case noCredit:
		return no(429, "insufficient_quota", "You exceeded your current quota, please check your plan and billing details.")
	case noModel:
		return no(404, "model_not_found", "The model does not exist.")
	}
	return no(502, "server_error", "Bad Gateway")
}
