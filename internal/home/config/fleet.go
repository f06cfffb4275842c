package config

import (
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
)

// Fleet points at a team's own NATS servers. Its Name is empty if there are none.
type Fleet struct {
	Name                                       string
	Servers                                    []string
	User, Password                             string
	CredentialsFile, CAFile, CertFile, KeyFile string
}

func (d *decoder) fleet(object field) (c Fleet) {
	texts := map[string]*string{
		"name": &c.Name, "user": &c.User, "password": &c.Password,
		"credentialsFile": &c.CredentialsFile, "caFile": &c.CAFile, "certFile": &c.CertFile, "keyFile": &c.KeyFile,
	}
	for name, f := range d.members(object) {
		switch text := texts[name]; {
		case name == "servers":
			c.Servers = d.texts(f)
		case text != nil:
			*text = d.text(f)
		default:
			d.warn(f.key, "unknown key, ignored")
		}
	}
	switch {
	case !fleet.ValidHost(c.Name):
		d.fail(object.key+".name", "must be this host's name: "+fleet.HostRule)
	// NATS would take a blank one for its default, a server on this machine.
	case len(c.Servers) == 0, slices.ContainsFunc(c.Servers, func(url string) bool { return strings.Trim(url, " \t,") == "" }):
		d.fail(object.key+".servers", `must list a NATS server, such as ["tls://nats.example:4222"]`)
	case c.Password != "" && c.User == "":
		d.fail(object.key+".password", "goes together with user")
	case (c.CertFile == "") != (c.KeyFile == ""):
		d.fail(object.key+".certFile", "goes together with keyFile")
	}
	return c
}
