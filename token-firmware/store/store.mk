# The store's sources, its native tests, and its fuzzer.

STORE_SOURCES := $(wildcard store/*.c)
TIDY_SOURCES += $(STORE_SOURCES)

ifeq ($(CORE),native)
STORE_TESTS := $(wildcard store/tests/*_test.c)
STORE_TEST_SUPPORT := $(filter-out %_test.c %_fuzzer.c,$(wildcard store/tests/*.c))
TIDY_SOURCES += $(wildcard store/tests/*.c)

$(OUT)/store-tests/%.elf: $(OUT)/obj/store/tests/%.o \
		$(call objects,$(STORE_SOURCES) $(STORE_TEST_SUPPORT)) $(LIBPQCRYPTO)
	@mkdir -p $(@D)
	$(CC) $(ARCH) $^ -o $@

test/store/%: $(OUT)/store-tests/%.elf
	$<
	@echo '$(BOARD): store $* passed'

test: $(patsubst store/tests/%.c,test/store/%,$(STORE_TESTS))

FUZZ_CC ?= $(firstword $(wildcard /usr/bin/clang-[0-9]*) clang)
FUZZ_SECONDS ?= 600

# Tracing comparisons would spend the time on scans of erased flash.
$(OUT)/store-fuzzer: store/tests/store_fuzzer.c $(STORE_SOURCES) $(STORE_TEST_SUPPORT) \
		$(filter crypto/sha3/% crypto/secret.c,$(CRYPTO_SOURCES)) \
		$(wildcard store/*.h store/tests/*.h) | generated-headers
	$(FUZZ_CC) $(CPPFLAGS) -std=c11 $(ARCH) -fsanitize=fuzzer -fno-sanitize-coverage=trace-cmp \
		$(OPTIMIZE) -g $(filter %.c,$^) -o $@

.PHONY: fuzz fuzz/store
fuzz: fuzz/store
fuzz/store: $(OUT)/store-fuzzer
	@mkdir -p $<-corpus
	$< -max_total_time=$(FUZZ_SECONDS) -max_len=512 -len_control=0 -artifact_prefix=$<- $<-corpus
endif
