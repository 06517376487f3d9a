# make install [PREFIX=/usr/local] [DESTDIR=DIR]
# make uninstall     with the same settings
# make dist          a tarball and a .deb in build/dist
# make test-deb, make test-cargo-install
#                    install into a scratch folder, and run the README's first example from there

PREFIX ?= /usr/local
MAINTAINER ?= $(or $(shell git log -1 --format='%an <%ae>'),$(error set MAINTAINER='Name <address>'))
PACKAGE_VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
DIST := build/dist

# Neither make nor a POSIX shell expands the tilde in PREFIX=~/.local.
INSTALL_ROOT = "$(DESTDIR)$(if $(filter ~ ~/%,$(firstword $(PREFIX))),$(patsubst ~%,$(HOME)%,$(PREFIX)),$(PREFIX))"

.PHONY: install uninstall dist test-deb test-cargo-install

# Under sudo it installs what the user has built: root has no cargo, and must not own build/.
install: $(if $(SUDO_USER),,all)
	@tools/package/install $(INSTALL_ROOT) $(BOARDS)

uninstall:
	@tools/package/uninstall $(INSTALL_ROOT)

dist: all
	@rm -rf $(DIST)
	@tools/package/dist $(DIST) $(PACKAGE_VERSION) "$(MAINTAINER)" $(BOARDS)

test-deb: dist
	@tools/package/try deb $(DIST)/*.deb

test-cargo-install:
	@tools/setup build
	@tools/package/try cargo
