// What happens to open devices when the process exits.
#pragma once

namespace pk::core {

// Call it for each device that is opened.
void handle_exit();

}  // namespace pk::core
