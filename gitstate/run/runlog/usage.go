package runlog

import (
	"fmt"
	"math"
	"strings"

	"github.com/gsd-state/gsd-state/internal/notice"
)

// Usage is the money and tokens that attempts have used, as far as the agent program reports them.
type Usage struct {
	// CostUSD is nil if the program names no price.
	CostUSD *float64 `json:"cost_usd,omitempty"`
	// Tokens counts input and output tokens, including cached ones.
	Tokens int64 `json:"tokens,omitzero"`
}

// Plus returns the sum of two Usages.
func (u Usage) Plus(more Usage) Usage {
	if more.CostUSD != nil {
		// Without rounding, 0.1 + 0.2 would be shown as 0.30000000000000004.
		u.CostUSD = new(math.Round((u.Cost()+more.Cost())*1e9) / 1e9)
	}
	u.Tokens += more.Tokens
	return u
}

// Cost returns the cost in dollars, or 0 if it is not known.
func (u Usage) Cost() float64 {
	if u.CostUSD == nil {
		return 0
	}
	return *u.CostUSD
}

// Spent is such as "$1.50, 34k tokens", or "" if nothing is known.
func (u Usage) Spent() string {
	var parts []string
	if u.Cost() > 0 {
		parts = append(parts, Dollars(u.Cost()))
	}
	switch {
	case u.Tokens >= 1e6:
		parts = append(parts, fmt.Sprintf("%.1fM tokens", float64(u.Tokens)/1e6))
	case u.Tokens >= 1e4:
		parts = append(parts, fmt.Sprintf("%dk tokens", u.Tokens/1e3))
	case u.Tokens > 0:
		parts = append(parts, notice.Counted(int(u.Tokens), "token"))
	}
	return strings.Join(parts, ", ")
}

// Dollars is such as "$1.50", and does not round a small sum to nothing.
func Dollars(sum float64) string {
	if sum > 0 && sum < 0.01 {
		return fmt.Sprintf("$%.4f", sum)
	}
	return fmt.Sprintf("$%.2f", sum)
}
