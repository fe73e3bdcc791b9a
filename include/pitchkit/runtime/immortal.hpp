// Process-wide state that outlasts every destructor.
#pragma once

namespace pitchkit::detail {

/// The one `T` of the process, made on first use and never destroyed, so that global objects may use it to the last.
template <class T>
T& immortal() {
  static T* const instance = new T;
  return *instance;
}

}  // namespace pitchkit::detail
