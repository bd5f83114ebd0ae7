package install

import "strings"

func (c *clone) configure(key, value string) error {
	changed, err := c.repo.SetConfig(key, value)
	c.result.Changed = c.result.Changed || changed
	return err
}

func (c *clone) removeSection(section string) error {
	changed, err := c.repo.RemoveConfigSection(section)
	c.result.Changed = c.result.Changed || changed
	return err
}

func (c *clone) useConfigHooks() bool {
	return c.hasConfigHooks && !c.repo.IsOff("gsd-state.configHooks")
}

func (h hook) section() string { return "hook.gsd-state-" + string(h) }

func (c *clone) addConfigHook(h hook) error {
	// Git appends the hook's arguments to this line, so it ends in ":", which ignores them.
	command := strings.Join(append(h.launch("exec ", c.program), ":"), "; ")
	// The command is set before the event, because git fails on a hook that has an event but
	// no command.
	if err := c.configure(h.section()+".command", command); err != nil {
		return err
	}
	return c.configure(h.section()+".event", string(h))
}
