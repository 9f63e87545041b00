package callplan

import (
	"encoding/json"

	"github.com/callplan/callplan/internal/engine/registry"
	"github.com/callplan/callplan/tool"
)

// A ScriptTool is a script that other scripts call as a tool.
//
// Its plan is copied into the caller's. So its calls are known before the run, meet the gate one by
// one, can pause the caller, count toward the caller's limits, and are undone with the caller's.
// Before them comes one read-only call under the tool's own name, which checks the arguments and
// which a policy can match.
type ScriptTool struct {
	// Name, Description and the schemas are as in [tool.Tool]. Name is not a wildcard.
	Name         string
	Description  string
	InputSchema  json.RawMessage
	OutputSchema json.RawMessage
	// Source is a script or a plan. It reads its arguments as `input`.
	Source string
}

// newRegistry mounts the scripts beside the tools.
func newRegistry(tools *tool.Set, scripts []ScriptTool) *registry.Registry {
	r := registry.New(tools)
	for _, s := range scripts {
		r.AddScript(tool.Tool{Name: s.Name, Description: s.Description, InputSchema: s.InputSchema, OutputSchema: s.OutputSchema}, s.Source)
	}
	return r
}
