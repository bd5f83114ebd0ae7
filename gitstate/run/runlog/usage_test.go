package runlog

import "testing"

func TestARunSumsUsage(t *testing.T) {
	var run Run
	for _, e := range []Event{
		{Kind: Start},
		{Kind: Failure, Task: "a", Usage: Usage{new(0.1), 900}},
		{Kind: Aborted, Task: "a", Usage: Usage{nil, 50}},
		{Kind: Success, Task: "a", Usage: Usage{new(0.2), 50}},
		{Kind: Success, Task: "b", Usage: Usage{nil, 33_000}},
		{Kind: Success, Task: "c"},
	} {
		run.Add(e)
	}
	if run.Cost() != 0.3 || run.Spent() != "$0.30, 34k tokens" || len(run.Tasks) != 2 {
		t.Errorf("the run took %s: %+v", run.Spent(), run.Tasks)
	}
	if a, b := run.Tasks["a"], run.Tasks["b"]; a.Spent() != "$0.30, 1000 tokens" || b.CostUSD != nil {
		t.Errorf("the tasks took %s and %s", a.Spent(), b.Spent())
	}
}
