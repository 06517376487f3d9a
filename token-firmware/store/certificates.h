/* Certificates in the key log: in the clear, and bound by a tag to the key that they are for. */
#ifndef STORE_CERTIFICATES_H
#define STORE_CERTIFICATES_H

#include "store/log.h"

bool certificate_is_well_formed(const struct record *record);
/* Removes a certificate whose key was deleted just before a power cut. */
void certificates_recover(struct log *log);

#endif
