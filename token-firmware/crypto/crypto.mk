# libpqcrypto.a. In the assembly back ends, the output of tools/kernels/SCHEME/NAME.py takes the
# place of SCHEME/portable/NAME.c. Every back end gets SCHEME/constants.h from
# tools/kernels/SCHEME/constants.py.

KERNELS := ../tools/kernels
GENERATED := $(OUT)/generated
GENERATE = PYTHONPATH=../tools $(PYTHON) -B -m kernels --core $(CORE)

PORTABLE := $(wildcard crypto/*/portable/*.c)
generator_of = $(patsubst crypto/%.c,$(KERNELS)/%.py,$(subst /portable/,/,$(1)))
ifeq ($(BACKEND),assembly)
CPPFLAGS += -DPQ_ASSEMBLY
REPLACED := $(foreach source,$(PORTABLE),$(if $(wildcard $(call generator_of,$(source))),$(source)))
endif

CRYPTO_SOURCES := $(sort $(filter-out crypto/tests/% $(REPLACED), \
	$(wildcard crypto/*.c crypto/*/*.c) $(PORTABLE)))
CRYPTO_OBJECTS := $(call objects,$(CRYPTO_SOURCES)) \
	$(patsubst $(KERNELS)/%.py,$(GENERATED)/%.o,$(call generator_of,$(sort $(REPLACED))))
LIBPQCRYPTO := $(OUT)/libpqcrypto.a

CPPFLAGS += -Icrypto/include -I$(GENERATED)
TIDY_SOURCES += $(CRYPTO_SOURCES)

library: $(LIBPQCRYPTO)
image: $(LIBPQCRYPTO)
generated-headers: $(patsubst $(KERNELS)/%.py,$(GENERATED)/%.h,$(wildcard $(KERNELS)/*/constants.py))

$(LIBPQCRYPTO): $(CRYPTO_OBJECTS) $(SETTINGS)
	@rm -f $@
	$(AR) qcsD $@ $(CRYPTO_OBJECTS)

# The generator lists the modules and data that it read in a .d file.
$(GENERATED)/%.S: $(KERNELS)/%.py
	@mkdir -p $(@D)
	$(GENERATE) $* --output $@ --dependencies $@.d

$(GENERATED)/%.h: $(KERNELS)/%.py
	@mkdir -p $(@D)
	$(GENERATE) $* --output $@ --dependencies $@.d

$(GENERATED)/%.o: $(GENERATED)/%.S $(SETTINGS)
	$(CC) $(CFLAGS) -c $< -o $@
