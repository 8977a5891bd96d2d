// Stream capture: while it lasts, a stream's work becomes a graph's nodes, and calls that would need its results fail.
#pragma once

#include "compat/runtime/operation.hpp"

namespace pk::cudart {

// Fails for the legacy stream while a stream that it would wait for is captured.
bool is_captured(Stream& stream);

// Runs the operation, or adds it to the stream's capture.
void submit(const StreamRef& stream, Operation operation);

// An event carries a capture from one stream to another, unless it is external: it is then a node.
void submit_record(const StreamRef& stream, const std::shared_ptr<Event>& event, bool is_external);
void submit_wait(const StreamRef& stream, const std::shared_ptr<Event>& event, bool is_external);

// Each of these fails, and invalidates the captures in question, if the call can't be made during one.
void forbid_capture(Stream& stream);
void forbid_capture(Event& event);
void forbid_capture(const Device& device);

// Ends the captures that began on the stream, or on the device, which is about to be destroyed or reset.
void abandon_captures(const Stream& stream);
void abandon_captures(const Device& device);

// For a call such as cudaMalloc, which the capture modes govern.
void forbid_strict_captures();

}  // namespace pk::cudart
