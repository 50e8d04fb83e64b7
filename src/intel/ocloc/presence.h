#pragma once

/* The one byte that `chronocl-ocloc --find DEVICE` writes. */
enum ocloc_presence { OCLOC_MISSING = 'm', OCLOC_LACKS_DEVICE = 'l', OCLOC_KNOWS_DEVICE = 'k' };
