package workload

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"time"
)

// Path is where an image holds the program. It is the image's entry point.
const Path = "/workload"

// Port is where Serve answers unless told otherwise: 200 on every path when ready, and 503 when not.
const Port = 8080

// Mode is the program's first argument.
type Mode string

// The modes.
const (
	// Serve answers HTTP until it is told to stop. It is the default.
	Serve Mode = "serve"
	// Unready is Serve that never becomes ready.
	Unready Mode = "unready"
	// Succeed exits with 0.
	Succeed Mode = "succeed"
	// Fail leaves a termination message and exits with another code.
	Fail Mode = "fail"
	// EatMemory grows until the kernel kills it.
	EatMemory Mode = "eat-memory"
	// Install copies the file --from to --to in one step, as a static-pod manifest needs, and exits with 0.
	Install Mode = "install"
)

// Command is a parsed command line.
type Command struct {
	Mode Mode
	// After is how long the program waits before it does what Mode says.
	After time.Duration
	Port  int
	// Code and Message are Fail's.
	Code    int
	Message string
	// From and To are Install's.
	From, To string
}

// Parse reads the program's arguments: MODE [--after D] [--port N] [--code N] [--message TEXT] [--from FILE --to FILE].
func Parse(args []string) (Command, error) {
	c := Command{Mode: Serve}
	if len(args) > 0 {
		c.Mode, args = Mode(args[0]), args[1:]
	}
	flags := flag.NewFlagSet(string(c.Mode), flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.DurationVar(&c.After, "after", 0, "")
	flags.IntVar(&c.Port, "port", Port, "")
	flags.IntVar(&c.Code, "code", 1, "")
	flags.StringVar(&c.Message, "message", "the workload was told to fail", "")
	flags.StringVar(&c.From, "from", "", "")
	flags.StringVar(&c.To, "to", "", "")
	if err := flags.Parse(args); err != nil {
		return c, err
	}
	if flags.NArg() > 0 {
		return c, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	return c, c.validate()
}

func (c Command) validate() error {
	switch c.Mode {
	case Serve, Unready, Succeed, EatMemory:
	case Fail:
		if c.Code < 1 || c.Code > 255 {
			return fmt.Errorf("--code is %d, and must be from 1 to 255", c.Code)
		}
	case Install:
		if c.From == "" || c.To == "" {
			return errors.New("install needs --from and --to")
		}
	default:
		return fmt.Errorf("unknown mode %q: use serve, unready, succeed, fail, eat-memory or install", c.Mode)
	}
	return nil
}

// UsageCode is the exit code for a command line that Parse refuses.
const UsageCode = 2

// Under returns the command that a container runs when it meets a fate, which is the text of a clusters.Fate.
func (c Command) Under(fate string) Command {
	switch fate {
	case "crash":
		return Command{Mode: Fail, Code: 1, Message: "the workload crashed on start"}
	case "oom":
		return Command{Mode: EatMemory}
	case "unready":
		return Command{Mode: Unready, Port: c.Port}
	}
	return c
}
