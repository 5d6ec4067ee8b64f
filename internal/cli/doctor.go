package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/checkup"
	"github.com/wickgate/wickgate/internal/datadir"
)

// checkPatience outlasts control's own examination.
const checkPatience = 20 * time.Second

func (c *client) doctor() *cobra.Command {
	return c.offline("doctor", `Check a deployment, and say what to fix

It looks from the outside, as a client does, and with an admin's or auditor's token
from the inside too. It changes nothing, and exits with 1 if a check fails.`,
		"wickgate doctor\nwickgate doctor --url https://mcp.example.com --token-file admin.token -o json",
		func([]string) (view, error) {
			report, err := c.examine()
			if err != nil {
				return view{}, err
			}
			failed := report.Count(adminapi.CheckStatusFailed)
			if failed == 0 {
				return reportView(report), nil
			}
			return view{}, cmp.Or(c.print(reportView(report)), fmt.Errorf("%d of %d checks failed", failed, len(report)))
		})
}

func reportView(report checkup.Report) view {
	var text []string
	for _, check := range report {
		text = append(text, fmt.Sprintf("%-8s %-13s %s", check.Status, check.Name, check.Message))
		if check.Fix != "" {
			text = append(text, fmt.Sprintf("%22s Fix: %s", "", check.Fix))
		}
	}
	return lines(report, text...)
}

func (c *client) examine() (report checkup.Report, _ error) {
	folder := datadir.Dir(c.dataDir)
	local, _ := folder.Address()
	if c.url == "" {
		report.Examine("folder", func(p checkup.Part) { checkFolder(p, folder, local != "") })
		if local == "" {
			return report, nil
		}
	}
	address, err := baseURL(cmp.Or(c.url, local))
	if err != nil {
		return nil, err
	}
	outside := newOutsider(c.ctx, address)
	if !report.Examine("address", outside.checkAddress) {
		return report, nil
	}
	report.Examine("routes", outside.checkRoutes)
	report.Examine("public url", outside.checkPublicURL)
	if outside.controlURL != "" {
		c.examineInside(&report, outside)
	}
	return report, nil
}

func (c *client) examineInside(report *checkup.Report, outside *outsider) {
	ctx, cancel := context.WithTimeout(c.ctx, 2*checkPatience)
	defer cancel()
	if err := c.connect(); err != nil {
		report.Examine("token", func(p checkup.Part) { p.Fail("the checks from the inside need an admin's or auditor's", "%v", err) })
		return
	}
	me, err := answer(c.api.GetMeWithResponse(ctx))
	if codeOf(err) == adminapi.ErrorCodeUnavailable || ctx.Err() != nil {
		report.Examine("postgres", func(p checkup.Part) {
			p.Fail("start Postgres if it is down, and check WICKGATE_DATABASE_URL; the other checks from the inside need it", "%v", explain(err))
		})
		return
	}
	report.Examine("token", func(p checkup.Part) {
		if err != nil {
			p.Fail("give an admin's or auditor's token in WICKGATE_TOKEN", "%v", explain(err))
			return
		}
		outside.checkToken(p, c.server.token)
		p.Pass("it works, and is that of %s", me.User.Email)
	})
	if err != nil {
		return
	}
	checks, err := answer(c.api.ListChecksWithResponse(ctx))
	if *report = append(*report, checks...); err != nil {
		report.Examine("inside", func(p checkup.Part) {
			p.Fail("give an admin's or auditor's token; with one, see control's log", "not checked: %v", explain(err))
		})
	}
}

func checkFolder(p checkup.Part, folder datadir.Dir, running bool) {
	switch {
	case running:
	case folder.CheckFree() != nil:
		p.Fail("wait for it, and see its log", `"wickgate up" is starting or stopping on %s, or a backup or restore has the folder`, folder)
	case folder.HasData():
		p.Fail("run: wickgate up --data-dir "+string(folder), `"wickgate up" is not running on %s`, folder)
	default:
		p.Fail(`start "wickgate up", name its folder with --data-dir, or set WICKGATE_URL and WICKGATE_TOKEN`, "%s holds no deployment", folder)
		return
	}
	if err := folder.CheckKey(); err != nil && !running {
		p.Warn("or restore a backup to a new folder", "%v", err)
	}
	for _, name := range []string{datadir.MasterKeyFile, datadir.AdminTokenFile} {
		if info, err := os.Stat(folder.Path(name)); err == nil && info.Mode().Perm()&0o077 != 0 {
			p.Warn("run: chmod 600 "+folder.Path(name), "%s is open to other users", name)
		}
	}
	var disk syscall.Statfs_t
	if syscall.Statfs(string(folder), &disk) == nil {
		if free := disk.Bavail * uint64(disk.Bsize); free < 1<<30 {
			p.Warn("free some room, or lower --retention-days; when the disk is full, calls are refused", "its disk has only %d MB left", free>>20)
		}
	}
	p.Pass(`"wickgate up" runs on %s`, folder)
}
