/* For sources that include the header of SPIRV-Tools. */
#include "../spvasm.h"
