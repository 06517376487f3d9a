# make BOARD=native fuzz [FUZZ_SECONDS=N] runs each fuzz/*_fuzz.c under libFuzzer, ASan and UBSan.
# They need a build of their own, by clang. Corpora and findings stay in build/fuzz/native.

ifeq ($(CORE),native)
FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600
FUZZERS += $(patsubst fuzz/%.c,%,$(wildcard fuzz/*_fuzz.c))

.PHONY: fuzz fuzz/firmware
fuzz: fuzz/firmware
fuzz/firmware:
	$(MAKE) BUILD=$(BUILD)/fuzz FETCHED=$(FETCHED) CC=$(FUZZ_CC) \
		ARCH='$(ARCH) -fsanitize=fuzzer-no-link -Wno-unknown-attributes' \
		$(addprefix run/,$(FUZZERS))

FUZZ_SOURCES := $(wildcard fuzz/*.c)
USB_SOURCES := fuzz/usb_fuzz.c boards/stm32/usb_device.c

run/%_fuzz: $(OUT)/%_fuzz
	@mkdir -p $<.corpus
	$< -max_total_time=$(FUZZ_SECONDS) -max_len=17000 -timeout=30 -artifact_prefix=$<. $<.corpus \
		2> $<.log || { tail -n 60 $<.log; exit 1; }
	@echo "$*: $$(tail -n 1 $<.log)"

$(OUT)/usb_fuzz: $(call objects,$(USB_SOURCES)) $(patsubst %,$(OUT)/libopencm3/%.o,$(OPENCM3_USB))
	$(CC) $(ARCH) -fsanitize=fuzzer $^ -o $@

$(OUT)/%_fuzz: $(call objects,fuzz/%_fuzz fuzz/harness boards/native/board) $(PORTABLE_OBJECTS) \
		$(LIBPQCRYPTO)
	$(CC) $(ARCH) -fsanitize=fuzzer $^ -o $@

# Following every coefficient teaches a fuzzer nothing, and takes most of its time. It is guided only
# through the files that judge an encoding.
JUDGES := $(call objects,$(addprefix crypto/,mldsa/hints mldsa/encoding mldsa/verify mldsa/load mlkem/kem))
$(filter-out $(JUDGES),$(CRYPTO_OBJECTS)): private CFLAGS += \
	$(if $(findstring fuzzer,$(ARCH)),-fno-sanitize=fuzzer-no-link)

$(call built_from,$(sort $(FUZZ_SOURCES) $(USB_SOURCES))): private CPPFLAGS += $(IMAGE_FLAGS) \
	$(OPENCM3_FLAGS) -isystem $(OPENCM3_DIR)/lib/usb
$(call built_from,$(sort $(FUZZ_SOURCES) $(USB_SOURCES))): | $(MESSAGES:=.h) $(NANOPB_DIR) $(OPENCM3_DIR)
TIDY_SOURCES += $(FUZZ_SOURCES)
endif
