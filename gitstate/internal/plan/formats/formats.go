// Package formats lists the ways to keep plans that gsd-state reads.
package formats

import (
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan/gsd"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan/lists"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan/stories"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan/tasks"
)

// All returns the formats, which remember what they read in a cache.
func All(cache *plan.Cache) plan.Formats {
	return plan.Formats{gsd.New(cache), lists.New(cache, tasks.Kind, stories.Kind)}
}
