//go:build agents && linux

package agents

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// google is the Gemini API.
type google struct{ streams bool }

func (google) read(body []byte) (t turn) {
	var request struct {
		Tools    []struct{ FunctionDeclarations []struct{ Name string } }
		Contents []struct {
			Parts []struct{ FunctionResponse json.RawMessage }
		}
	}
	_ = json.Unmarshal(body, &request) // what has another shape is passed over
	for _, tool := range request.Tools {
		for _, function := range tool.FunctionDeclarations {
			t.tools = append(t.tools, function.Name)
		}
	}
	for _, content := range request.Contents {
		for _, part := range content.Parts {
			if part.FunctionResponse != nil {
				t.results = append(t.results, string(part.FunctionResponse))
			}
		}
	}
	return t
}

func (g google) answer(w http.ResponseWriter, t turn, m move, _ int) {
	part := `{"text":` + quoted(m.say) + `}`
	call := func(tool, args string) { part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, tool, args) }
	switch {
	case !g.streams: // Gemini CLI asks a small model which one to use
		part = `{"text":` + quoted(`{"complexity_score":1,"complexity_reasoning":"It is short."}`) + `}`
	case m.shell != "":
		call("run_shell_command", `{"command":`+quoted(m.shell)+`}`)
	case m.write != "":
		call("write_file", `{"file_path":`+quoted(m.write)+`,"content":"written\n"}`)
	case m.mcp != "":
		call(t.tool(m.mcp), m.args)
	}
	response := `{"candidates":[{"content":{"role":"model","parts":[` + part + `]},"finishReason":"STOP"}],
		"usageMetadata":{"promptTokenCount":1200,"cachedContentTokenCount":200,"candidatesTokenCount":50,"totalTokenCount":1250}}`
	if g.streams {
		stream(w, response)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, response)
}

func (google) refuse(f fault, reset time.Time) refusal {
	no := func(status int, name, message, details string) refusal {
		return refusal{status: status, body: fmt.Sprintf(`{"error":{"code":%d,"status":%q,"message":%q,"details":[%s]}}`, status, name, message, details)}
	}
	quota := func(id string, wait time.Duration) refusal {
		return no(429, "RESOURCE_EXHAUSTED", fmt.Sprintf("You exceeded your current quota, please check your plan and billing details. Please retry in %.0fs.", wait.Seconds()),
			fmt.Sprintf(`{"@type":"type.googleapis.com/google.rpc.QuotaFailure","violations":[{"quotaId":%q}]},
				{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"%.0fs"}`, id, wait.Seconds()))
	}
	switch f {
	case rateLimit:
		return quota("GenerateRequestsPerMinutePerProjectPerModel", time.Second)
	case usageLimit:
		return quota("GenerateRequestsPerDayPerProjectPerModel", time.Until(reset))
	case overloaded:
		return no(503, "UNAVAILABLE", "The model is overloaded. Please try again later.", "")
	case badKey:
		return no(400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key.", "")
	case noCredit:
		return no(429, "RESOURCE_EXHAUSTED", "Your prepayment credits are depleted.", "")
	case noModel:
		return no(404, "NOT_FOUND", "The model is not found.", "")
	}
	return no(502, "UNKNOWN", "Bad Gateway", "")
}
