//go:build agents && linux

package agents

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

// A turn is one request of an agent program, in the terms that all APIs share.
type turn struct {
	// text is the whole request.
	text string
	// tools are those on offer, and results what the earlier calls returned.
	tools, results []string
}

// tool returns the name of the tool on offer that ends so, or "".
func (t turn) tool(ending string) string {
	for _, name := range t.tools {
		if strings.HasSuffix(strings.ToLower(name), ending) {
			return name
		}
	}
	return ""
}

// A move is the model's answer to a turn. One of its parts is set.
type move struct {
	say, shell string
	// write is the path of a file to make, with the program's own tool.
	write string
	// mcp is a tool of our server, and args its arguments in JSON.
	mcp, args string
	// delegate is the prompt for a subagent. That of Claude Code works in the background.
	delegate string
	fault    fault
}

// A fault is a way in which a model's server refuses.
type fault string

const (
	rateLimit  fault = "rate-limit"
	usageLimit fault = "usage-limit"
	overloaded fault = "overloaded"
	serverDown fault = "outage"
	badKey     fault = "bad-key"
	noCredit   fault = "no-credit"
	noModel    fault = "no-model"
	// notAllowed is Anthropic's alone.
	notAllowed fault = "not-allowed"
	// hangUp closes the connection, and silence never answers.
	hangUp  fault = "no-connection"
	silence fault = "silence"
)

// A refusal is a fault as one API sends it.
type refusal struct {
	status  int
	body    string
	headers map[string]string
}

// An api is one maker's protocol. The answers follow the makers' API references,
// and were not captured from their servers.
type api interface {
	read(body []byte) turn
	answer(w http.ResponseWriter, t turn, m move, id int)
	refuse(f fault, reset time.Time) refusal
}

// requestUSD is the price of one answer's tokens with Claude Sonnet 4.5.
const requestUSD = 0.00381

// A model is a server that answers from a script.
type model struct {
	url string
	// reset is when a usage limit ends.
	reset time.Time

	mu     sync.Mutex
	script func(turn) move
	turns  []turn
}

func startModel(t *testing.T, script func(turn) move) *model {
	m := &model{script: script, reset: time.Now().Add(3 * time.Hour).Truncate(time.Minute)}
	routes := http.NewServeMux()
	routes.Handle("POST /v1/messages", m.serve(anthropic{}))
	routes.Handle("POST /v1/responses", m.serve(openAI{}))
	routes.HandleFunc("POST /v1beta/models/{call}", func(w http.ResponseWriter, r *http.Request) {
		m.serve(google{streams: strings.Contains(r.PathValue("call"), ":stream")})(w, r)
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *model) serve(a api) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		t := a.read(body)
		t.text = string(body)
		next, id := m.play(t)
		switch next.fault {
		case "":
			a.answer(w, t, next, id)
		case hangUp:
			panic(http.ErrAbortHandler)
		case silence:
			<-r.Context().Done()
		default:
			no := a.refuse(next.fault, m.reset)
			for name, value := range no.headers {
				w.Header().Set(name, value)
			}
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(no.status)
			fmt.Fprint(w, no.body)
		}
	}
}

// play asks the script. A request without tools is a side matter, such as a
// title for the session, and is none of the script's.
func (m *model) play(t turn) (next move, id int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(t.tools) == 0 {
		return move{say: "A task"}, 0
	}
	m.turns = append(m.turns, t)
	return m.script(t), len(m.turns)
}

func (m *model) heard() []turn {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.turns
}

// stream sends JSON objects as server-sent events, each named by its type.
func stream(w http.ResponseWriter, events ...string) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		var line bytes.Buffer
		var head struct{ Type string }
		if json.Compact(&line, []byte(event)) != nil || json.Unmarshal(line.Bytes(), &head) != nil {
			panic("not JSON: " + event)
		}
		if head.Type != "" {
			fmt.Fprintf(w, "event: %s\n", head.Type)
		}
		fmt.Fprintf(w, "data: %s\n\n", &line)
	}
}

// quoted returns text as a JSON string.
func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}
