//go:build agents && linux

package agents

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

// anthropic is the Messages API, which Claude Code and opencode use.
type anthropic struct{}

func (anthropic) read(body []byte) (t turn) {
	var request struct {
		Tools    []struct{ Name string }
		Messages []struct {
			Content []struct {
				Type    string
				Content json.RawMessage
			}
		}
	}
	_ = json.Unmarshal(body, &request) // a message that is a plain string is passed over
	for _, tool := range request.Tools {
		t.tools = append(t.tools, tool.Name)
	}
	for _, message := range request.Messages {
		for _, block := range message.Content {
			if block.Type == "tool_result" {
				t.results = append(t.results, string(block.Content))
			}
		}
	}
	return t
}

func (anthropic) answer(w http.ResponseWriter, t turn, m move, id int) {
	block, delta, stop := `{"type":"text","text":""}`, `{"type":"text_delta","text":`+quoted(m.say)+`}`, "end_turn"
	call := func(tool, input string) {
		block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%q,"input":{}}`, id, tool)
		delta, stop = `{"type":"input_json_delta","partial_json":`+quoted(input)+`}`, "tool_use"
	}
	isClaude := t.tool("bash") == "Bash"
	switch {
	case m.shell != "":
		call(t.tool("bash"), `{"command":`+quoted(m.shell)+`,"description":"Run a command"}`)
	case m.write != "" && isClaude:
		call("Write", `{"file_path":`+quoted(m.write)+`,"content":"written\n"}`)
	case m.write != "":
		call("write", `{"filePath":`+quoted(m.write)+`,"content":"written\n"}`)
	case m.delegate != "" && isClaude:
		call("Agent", `{"prompt":`+quoted(m.delegate)+`,"description":"Help","subagent_type":"general-purpose","run_in_background":true}`)
	case m.delegate != "":
		call("task", `{"prompt":`+quoted(m.delegate)+`,"description":"Help","subagent_type":"general"}`)
	case m.mcp != "" && isClaude:
		call("mcp__gsd-state__"+m.mcp, m.args)
	case m.mcp != "":
		call(t.tool(m.mcp), m.args)
	}
	stream(w,
		fmt.Sprintf(`{"type":"message_start","message":{"id":"msg_%d","type":"message","role":"assistant","model":"claude-sonnet-4-5",
			"content":[],"usage":{"input_tokens":1000,"cache_read_input_tokens":200,"output_tokens":1}}}`, id),
		`{"type":"content_block_start","index":0,"content_block":`+block+`}`,
		`{"type":"content_block_delta","index":0,"delta":`+delta+`}`,
		`{"type":"content_block_stop","index":0}`,
		`{"type":"message_delta","delta":{"stop_reason":"`+stop+`"},"usage":{"output_tokens":50}}`,
		`{"type":"message_stop"}`)
}

func (anthropic) refuse(f fault, reset time.Time) refusal {
	no := func(status int, kind, message string) refusal {
		// The header shortens opencode's retries, which cannot be turned off.
		return refusal{status, fmt.Sprintf(`{"type":"error","error":{"type":%q,"message":%q}}`, kind, message), map[string]string{"Retry-After-Ms": "10"}}
	}
	switch f {
	case rateLimit:
		r := no(429, "rate_limit_error", "Number of requests has exceeded your per-minute rate limit.")
		r.headers = map[string]string{"Retry-After": "1"}
		return r
	case usageLimit:
		r := no(429, "rate_limit_error", "This request would exceed your account's rate limit.")
		r.headers = map[string]string{
			"Retry-After":                                      strconv.Itoa(int(time.Until(reset).Seconds())),
			"Anthropic-Ratelimit-Unified-Status":               "rejected",
			"Anthropic-Ratelimit-Unified-Reset":                strconv.FormatInt(reset.Unix(), 10),
			"Anthropic-Ratelimit-Unified-Representative-Claim": "five_hour",
		}
		return r
	case overloaded:
		return no(529, "overloaded_error", "Overloaded")
	case badKey:
		return no(401, "authentication_error", "invalid x-api-key")
	case notAllowed:
		return no(403, "permission_error", "OAuth authentication is currently not allowed for this organization.")
	case noCredit:
		return no(400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API.")
	case noModel:
		return no(404, "not_found_error", "model: best")
	}
	return no(502, "api_error", "Bad Gateway")
}
