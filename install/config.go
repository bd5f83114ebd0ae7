package install

import "strings"

// configured asks git each time: Repo.Config would not see our own writes.
func (c *clone) configured(args ...string) string {
	value, _ := c.repo.Run(append([]string{"config"}, args...)...) // it fails for a key that is not set
	return value
}

func (c *clone) configure(key, value string) error {
	if c.configured("--local", "--get-all", key) == value {
		return nil
	}
	c.result.Changed = true
	_, err := c.repo.Run("config", "--local", "--replace-all", key, value)
	return err
}

func (c *clone) removeSection(section string) error {
	if !strings.Contains("\n"+c.configured("--local", "--name-only", "--list"), "\n"+section+".") {
		return nil
	}
	c.result.Changed = true
	_, err := c.repo.Run("config", "--local", "--remove-section", section)
	return err
}

func (c *clone) useConfigHooks() bool {
	return c.hasConfigHooks && c.configured("--type=bool", "gsd-state.configHooks") != "false"
}

func (h hook) section() string { return "hook.gsd-state-" + string(h) }

func (c *clone) addConfigHook(h hook) error {
	// Git appends the hook's arguments, which the last command takes and drops.
	command := strings.Join(append(h.launch("exec ", c.program), ":"), "; ")
	// The command goes first: git refuses to run with an event that has none.
	if err := c.configure(h.section()+".command", command); err != nil {
		return err
	}
	return c.configure(h.section()+".event", string(h))
}
