# `make install`, `make uninstall` and `make dist`.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
DIST ?= $(BUILD)/dist
OBJCOPY ?= objcopy

VERSION := $(shell sed -n 's/^.define VT_VERSION "\(.*\)"/\1/p' include/vitrine/vitrine.h)
SONAME := libvitrine.so.0
PACKAGE := $(BUILD)/package
MANUALS := $(addprefix $(PACKAGE)/,vitrine.1 vitrine.bash _vitrine vitrine.fish)

.PHONY: installable install uninstall dist test-package keep-abi

installable: $(BUILD)/vitrine $(PACKAGE)/libvitrine.a $(PACKAGE)/libvitrine.so $(MANUALS)

# ---- Both libraries are one object: the program's own objects and the codecs, with all but the vt_ names made local --

# Groups are dissolved, or a host's copy of an inline function would displace one that only we can see. objcopy cannot
# make a "unique" symbol local until it is weak.
$(PACKAGE)/vitrine.o: $(call objects,$(LIB_SOURCES)) packaging/codec_stderr.c $(BUILD)/settings/link
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CXX) -x c -O2 -fPIC -c packaging/codec_stderr.c -o $(@D)/codec_stderr.o
	@$(LD) -r --force-group-allocation --wrap=stderr $(filter %.o,$^) $(@D)/codec_stderr.o $(CODEC_LIBS) -o $@
	@$(OBJCOPY) $$(nm $@ | sed -n 's/^[0-9a-f]* u /--weaken-symbol=/p') $@
	@$(OBJCOPY) --wildcard --keep-global-symbol='vt_*' $@

$(PACKAGE)/libvitrine.a: $(PACKAGE)/vitrine.o

$(PACKAGE)/libvitrine.so: $(PACKAGE)/vitrine.o packaging/exports.map
	@echo "link $@"
	@$(CXX) -shared $(LINK_FLAGS) $(LDFLAGS) -Wl,-soname,$(SONAME),--version-script=packaging/exports.map \
	    $(if $(SANITIZE),,-Wl$(comma)-z$(comma)defs) $< -ldl -lm -o $@

# ---- The man page and the completions --------------------------------------------------------------------------------

$(BUILD)/tools/manual: $(call objects,$(wildcard tools/manual/*.cpp)) $(BUILD)/libapp.a $(BUILD)/libvitrine.a
	@mkdir -p $(@D)
	@$(CXX) $(LINK_FLAGS) $(LDFLAGS) $(linked) $(LIBS) -o $@

$(MANUALS): $(BUILD)/tools/manual
	@mkdir -p $(@D)
	@$< $(@F) > $@

# ---- Goals -----------------------------------------------------------------------------------------------------------

packaging = BUILD='$(BUILD)' VERSION=$(VERSION) SONAME=$(SONAME)

install: installable
install uninstall:
	@$(packaging) DESTDIR="$(DESTDIR)" BINDIR="$(BINDIR)" LIBDIR="$(LIBDIR)" INCLUDEDIR="$(INCLUDEDIR)" \
	    DATADIR="$(DATADIR)" scripts/install.sh $@

dist: installable
	@$(packaging) CODEC_LIBS='$(CODEC_LIBS)' scripts/dist.sh "$(DIST)"

test-package:
	@$(setup) build $(codecs) run package
	@$(MAKE) installable
	@CXX='$(CXX)' $(PYTHON) scripts/test_package.py $(BUILD)

# Keeps the present headers for the ABI test. Copies are never replaced.
keep-abi:
	@name=tests/abi/$(VERSION)-$$(cat include/vitrine/*.h | sha256sum | cut -c1-7); \
	 mkdir -p $$name && cp -r include/vitrine $$name && echo "kept $$name"
