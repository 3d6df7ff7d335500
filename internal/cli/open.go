package cli

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"aerie/internal/cli/client"
	"aerie/internal/server/api"
)

func (p *program) openCommand() *cobra.Command {
	var printOnly bool
	var at string
	cmd := command("open", cobra.NoArgs, func(cmd *cobra.Command, _ []string) error {
		if at != "" && !strings.HasPrefix(at, "http://") && !strings.HasPrefix(at, "https://") {
			return usage("--at takes an address such as https://laptop.example.test")
		}
		link, err := client.Post[api.Link](cmd.Context(), p.Client, "/v1/page/link", nil)
		if err != nil {
			return err
		}
		if at != "" {
			link.URL = strings.TrimRight(at, "/") + link.Path
		}
		if err := p.print(link, func() { p.printf("%s", link.URL) }); err != nil || printOnly || at != "" || p.json || !term.IsTerminal(int(os.Stdout.Fd())) {
			return err
		}
		opener := "open"
		if runtime.GOOS != "darwin" {
			if opener = "xdg-open"; cmp.Or(os.Getenv("DISPLAY"), os.Getenv("WAYLAND_DISPLAY")) == "" {
				return nil
			}
		}
		if err := exec.CommandContext(cmd.Context(), opener, link.URL).Start(); err != nil {
			fmt.Fprintln(p.err, "No browser could be started, so open that link yourself.")
		}
		return nil
	})
	cmd.Flags().BoolVar(&printOnly, "print", false, "only print the link")
	cmd.Flags().StringVar(&at, "at", "", "print it for another device, which reaches Aerie at this `URL`; see page_hosts")
	return cmd
}
